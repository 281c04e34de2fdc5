// Package catalog declares the kinds of resource and their actions. Each declaration serves both modes.
package catalog

import (
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// The kinds' slugs, as they stand in URLs.
const (
	accountKind         = "accounts"
	groupKind           = "resource-groups"
	vmKind              = "vms"
	diskKind            = "disks"
	imageKind           = "images"
	vinsKind            = "vins"
	extnetKind          = "extnets"
	clusterKind         = "clusters"
	clusterTemplateKind = "cluster-templates"
	balancerKind        = "load-balancers"
	floatingIPKind      = "floating-ips"
	serviceKind         = "services"
	stackKind           = "stacks"
	gridKind            = "grids"
	nodeKind            = "nodes"
	sepKind             = "seps"
	pciKind             = "pci-devices"
	vgpuKind            = "vgpus"
	userKind            = "users"
	taskKind            = "tasks"
)

// The sidebar's sections.
const (
	computeSection  i18n.Key = "Compute"
	storageSection  i18n.Key = "Storage"
	networkSection  i18n.Key = "Network"
	tenancySection  i18n.Key = "Organisation"
	platformSection i18n.Key = "Platform"
)

// Kinds is every kind, in the order of the sidebar.
var Kinds = resource.Registry{
	vms,
	clusters,
	services,
	clusterTemplates,

	disks,
	images,
	seps,

	vinsNetworks,
	extnets,
	floatingIPs,
	balancers,

	accounts,
	groups,
	users,

	grids,
	nodes,
	stacks,
	pciDevices,
	vgpus,
	tasks,
}
