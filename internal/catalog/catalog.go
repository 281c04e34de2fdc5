// Package catalog lists the kinds of resource. The packages below it declare them by domain, each once for both modes.
package catalog

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/balancer"
	"decort-console/internal/catalog/compute"
	"decort-console/internal/catalog/k8s"
	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/overview"
	"decort-console/internal/catalog/platform"
	"decort-console/internal/catalog/service"
	"decort-console/internal/catalog/storage"
	"decort-console/internal/catalog/tenancy"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// Kinds is every kind, in the order of the sidebar.
var Kinds = resource.Registry{
	compute.VMs,
	k8s.Clusters,
	service.Kind,
	k8s.ClusterTemplates,

	storage.Disks,
	storage.Images,
	storage.SEPs,

	network.Vins,
	network.Extnets,
	network.FloatingIPs,
	balancer.Kind,

	tenancy.Accounts,
	tenancy.Groups,
	tenancy.Users,

	platform.Grids,
	platform.Nodes,
	platform.Stacks,
	platform.PCIDevices,
	platform.VGPUs,
	platform.Tasks,
}

// Overview is the first page of both modes.
func Overview(ctx context.Context, c *decort.Client) display.Overview { return overview.Read(ctx, c) }

// CheckCloudInit says why no VM could be given a text as its cloud-init.
func CheckCloudInit(text string) error { return compute.CheckCloudInit(text) }

// Users reads "Used by".
var Users = resource.Users{Read: relation.UsedBy,
	Has: func(record decort.Record) bool { return relation.Of(record).Kind != "" }}

// Holders lists what a record names of all that holds it.
var Holders = kinds.NamedHolders

// GraphsLink leads from a VM to the operator's own graphs of it.
func GraphsLink(template string) resource.OutsideLink {
	return resource.OutsideLink{Kind: kinds.VM, Title: "Graphs", Template: template}
}
