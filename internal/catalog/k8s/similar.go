package k8s

import (
	"context"
	"net/url"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/resource"
)

// similarCluster fills in createClusterForm.
func similarCluster(ctx context.Context, c *decort.Client, k decort.Cluster) resource.Prefill {
	p := resource.Prefill{GroupID: k.GroupID, Input: url.Values{"description": {k.Description},
		"template": {k.TemplateID.String()}, "network_plugin": {k.NetworkPlugin},
		"masters":            {strconv.Itoa(k.Groups.Masters.Count)},
		"control_plane_only": {strconv.FormatBool(len(k.Groups.Workers) == 0)}}}
	fillNodeSize(p.Input, "master", k.Groups.Masters)
	for i, group := range k.Groups.Workers {
		row := ""
		if i > 0 {
			p.Input.Add("more_groups", strconv.Itoa(i))
			row = "more_groups." + strconv.Itoa(i) + "."
		}
		p.Input.Set(row+"worker_group", group.Name)
		p.Input.Set(row+"workers", strconv.Itoa(group.Count))
		fillNodeSize(p.Input, row+"worker", group)
		p.Input[row+"labels"] = group.Labels
		p.Input[row+"taints"] = group.Taints
		p.Input[row+"annotations"] = group.Annotations
	}
	p.LeaveOut(true, "what runs in it")
	p.LeaveOut(true, "cloud-init, kubeadm and certificate settings")
	p.LeaveOut(true, "the storage of its nodes")
	fillNetworks(ctx, c, &p, k)
	return p
}

func fillNodeSize(input url.Values, prefix string, group decort.NodeGroup) {
	input.Set(prefix+"_cpu", strconv.Itoa(group.CPU))
	input.Set(prefix+"_ram", form.FormatMB(group.RAM))
	if group.DiskGB > 0 {
		input.Set(prefix+"_disk", form.FormatGB(group.DiskGB))
	}
}

func fillNetworks(ctx context.Context, c *decort.Client, p *resource.Prefill, k decort.Cluster) {
	p.Input.Set("load_balancer", strconv.FormatBool(k.BalancerID > 0))
	if k.BalancerID > 0 {
		balancer, err := c.Balancer(ctx, k.BalancerID)
		p.Input.Set("highly_available", strconv.FormatBool(balancer.HighlyAvailable))
		p.LeaveOut(err != nil, "its balancer's settings, which could not be read")
	}
	resource.SetNumber(p.Input, "extnet", k.ExtnetID)
	if k.VinsID <= 0 {
		p.Input.Set("extnet_only", strconv.FormatBool(k.ExtnetID > 0))
		p.LeaveOut(k.ExtnetID <= 0, "its networks, which could not be read")
		return
	}
	// A network that is no older than the cluster was made for it, and would be deleted with it.
	vins, err := c.Vins(ctx, k.VinsID)
	madeForIt := err == nil && vins.CreatedAt >= k.CreatedAt
	p.LeaveOut(madeForIt, "its own private network (a new one is made)")
	if !madeForIt {
		p.Input.Set("vins", k.VinsID.String())
	}
}
