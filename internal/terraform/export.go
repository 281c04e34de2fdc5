// Package terraform writes resources as one Terraform file, which imports them. It does no I/O.
package terraform

import (
	"github.com/hashicorp/hcl/v2/hclwrite"

	"decort-console/internal/decort"
)

// An Export is what a file is written from. Its records come from gets, as lists tell too little.
type Export struct {
	// Subject is the name of the group, or of the one resource.
	Subject  string
	Platform decort.Version

	Groups    []decort.Group
	Networks  []decort.RoutedVins
	Disks     []decort.Disk
	VMs       []VM
	Balancers []decort.Balancer
	Clusters  []decort.Cluster

	// The file only names these.
	FloatingIPs []decort.FloatingIP
	Services    []decort.Service
	// Unread has the title of each kind of which some, or all, could not be read.
	Unread []string
}

// A VM has Forwards only if its router is outside the export. Otherwise they are that network's rules.
type VM struct {
	decort.VM
	Forwards []decort.NATRule
}

// Write gives the formatted file.
func Write(e Export) string {
	f := newFile(providerFor(e.Platform))
	// Each kind comes after those that it refers to.
	for _, g := range e.Groups {
		f.group(g)
	}
	for _, n := range e.Networks {
		f.network(n)
	}
	for _, d := range e.Disks {
		f.disk(d)
	}
	for _, k := range e.Clusters {
		f.cluster(k)
	}
	for _, vm := range e.VMs {
		f.vm(vm)
	}
	for _, b := range e.Balancers {
		f.balancer(b)
	}
	for _, ip := range e.FloatingIPs {
		f.leaveOut("Floating IP", ip.Object, notEstablished)
	}
	for _, s := range e.Services {
		if !f.ofClusters[part{serviceKind, s.ID}] {
			f.leaveOut("Basic service", s.Object, notEstablished)
		}
	}
	return string(hclwrite.Format(append(f.preamble(e), f.resources.Bytes()...)))
}

const notEstablished = "how the provider imports one is not established"
