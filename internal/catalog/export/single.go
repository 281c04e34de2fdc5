package export

import (
	"context"

	"decort-console/internal/decort"
	"decort-console/internal/terraform"
)

// A resource is exported whole or not at all, as Terraform would remove a part that its file lacks.

func readVM(c *decort.Client, ctx context.Context, vm decort.VM) (terraform.Export, error) {
	whole, err := withForwards(c, ctx, vm, nil)
	return terraform.Export{VMs: []terraform.VM{whole}, Disks: vm.DataDisks()}, err
}

func readDisk(_ *decort.Client, _ context.Context, d decort.Disk) (terraform.Export, error) {
	return terraform.Export{Disks: []decort.Disk{d}}, nil
}

func readVins(c *decort.Client, ctx context.Context, v decort.Vins) (terraform.Export, error) {
	n, err := c.RoutedVins(ctx, v.ID, v)
	return terraform.Export{Networks: []decort.RoutedVins{n}}, err
}

func readBalancer(_ *decort.Client, _ context.Context, b decort.Balancer) (terraform.Export, error) {
	return terraform.Export{Balancers: []decort.Balancer{b}}, nil
}

// readCluster lists it anew, as a cluster's page does without what only the list tells.
func readCluster(c *decort.Client, ctx context.Context, k decort.Cluster) (terraform.Export, error) {
	listed, err := decort.All(ctx, c, (*decort.Client).Clusters, decort.Query{ID: k.ID},
		func(item decort.Cluster) bool { return item.ID == k.ID })
	if err != nil {
		return terraform.Export{}, err
	}
	if len(listed) == 0 {
		return terraform.Export{}, decort.ErrNotFound
	}
	return terraform.Export{Clusters: []decort.Cluster{withGroupsOf(listed[0], k)}}, nil
}

func withGroupsOf(listed, got decort.Cluster) decort.Cluster {
	listed.Groups = got.Groups
	return listed
}

// withForwards reads a VM's forwards, unless its router is among the networks that are exported with their rules.
func withForwards(c *decort.Client, ctx context.Context, vm decort.VM, exported []decort.Vins) (terraform.VM, error) {
	whole := terraform.VM{VM: vm}
	router, err := c.RouterOf(ctx, vm)
	if err == nil && router.RouterID > 0 && !decort.HasID(exported, router.RouterID) {
		whole.Forwards, err = c.Forwards(ctx, vm.ID)
	}
	return whole, err
}
