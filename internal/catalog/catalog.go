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
	stackKind           = "stacks"
	gridKind            = "grids"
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
	clusterTemplates,

	images,

	vinsNetworks,
	extnets,

	accounts,
	groups,

	grids,
}
