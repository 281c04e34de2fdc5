// Package kinds is how one kind refers to another: slugs, the sources and scopes of pickers, links and list filters.
package kinds

import "decort-console/internal/i18n"

// The kinds' slugs, as they stand in URLs.
const (
	Account         = "accounts"
	Group           = "resource-groups"
	VM              = "vms"
	Disk            = "disks"
	Image           = "images"
	Vins            = "vins"
	Extnet          = "extnets"
	Cluster         = "clusters"
	ClusterTemplate = "cluster-templates"
	Balancer        = "load-balancers"
	FloatingIP      = "floating-ips"
	Service         = "services"
	Stack           = "stacks"
	Grid            = "grids"
	Node            = "nodes"
	SEP             = "seps"
	PCIDevice       = "pci-devices"
	VGPU            = "vgpus"
	User            = "users"
	Task            = "tasks"
)

// The sidebar's sections.
const (
	ComputeSection  i18n.Key = "Compute"
	StorageSection  i18n.Key = "Storage"
	NetworkSection  i18n.Key = "Network"
	TenancySection  i18n.Key = "Organisation"
	PlatformSection i18n.Key = "Platform"
)
