package sim

import (
	"fmt"
	"net/netip"
)

const (
	mainGrid  = "Central"
	otherGrid = "North"

	statelessImage = "Flatcar stateless"
	ppcImage       = "AlmaLinux 9 for POWER"
)

func (s *seeder) seedGrids() {
	s.act(s.User(Admin), 880)
	for _, site := range []struct {
		name, code, sepType string
		nodes               int
		pools               []string
	}{
		{mainGrid, "dc1", "DES", 4, []string{"ssd", "hdd"}},
		{otherGrid, "dc2", "TATLIN", 2, []string{"data01"}},
	} {
		grid := insert(&s.call, &s.Grids,
			&Grid{Record: s.newRecord(site.name, statusEnabled), Code: site.code, Flag: "black"})
		for i := range site.nodes {
			name := fmt.Sprintf("%s-cpu-%02d", site.code, i+1)
			node := insert(&s.call, &s.Nodes, &Node{Record: s.newRecord(name, statusEnabled), Grid: grid})
			insert(&s.call, &s.Stacks, &Stack{Record: s.newRecord(name, statusEnabled), Node: node})
		}
		insert(&s.call, &s.SEPs, &SEP{Record: s.newRecord(site.code+"-storage", statusCreated), Grid: grid,
			Type: site.sepType, Pools: site.pools})
	}
	for _, name := range []string{"standard", "fast"} {
		insert(&s.call, &s.StoragePolicies, &StoragePolicy{Record: s.newRecord(name, statusEnabled)})
	}
}

func (s *seeder) seedImages() {
	for i, image := range []struct {
		name, kind, username string
		size                 int
		hotResize            bool
		owner                string
	}{
		{"Ubuntu 24.04", "linux", "ubuntu", 10, true, ""},
		{"Ubuntu 22.04", "linux", "ubuntu", 10, true, ""},
		{"Debian 12", "linux", "debian", 8, true, ""},
		{"Rocky Linux 9", "linux", "rocky", 10, true, ""},
		{"Astra Linux 1.8", "linux", "astra", 16, true, ""},
		{"Windows Server 2022", "windows", "Administrator", 40, false, ""},
		{"FreeBSD 14", "other", "freebsd", 6, false, ""},
		{"SystemRescue 11", imageCD, "", 1, false, ""},
		{"Kubernetes node 1.30", "linux", "kube", 15, true, ""},
		{"Kubernetes node 1.31", "linux", "kube", 15, true, ""},
		{"HAProxy 2.8", "linux", "haproxy", 4, false, ""},
		{"northwind-base", "linux", "deploy", 12, true, northwind},
		{"tailspin-base", "linux", "deploy", 12, true, tailspin},
		{"VirtIO drivers", imageCD, "", 1, false, ""},
		{statelessImage, "linux", "core", 4, true, ""},
		{ppcImage, "linux", "alma", 10, true, ""},
	} {
		s.act(s.User(Admin), 700-10*i)
		made := insert(&s.call, &s.Images, &Image{
			Record: s.newRecord(image.name, statusCreated), Account: s.Account(image.owner), Type: image.kind,
			BootType: "bios",
			Size:     image.size, Pool: Pool{s.SEPs.All()[0], "ssd"}, HotResize: image.hotResize,
			Username: image.username,
			Drivers:  []string{driverX86},
		})
		switch image.kind {
		case "linux":
			made.Drivers = append(made.Drivers, driverStateless)
		case "windows":
			made.BootType = "uefi"
		}
	}
	s.Image(statelessImage).Drivers = []string{driverStateless}
	s.Image(ppcImage).Drivers, s.Image(ppcImage).Architecture = []string{driverPPC}, archPPC
	s.act(s.User(Tenant), 90)
	s.addVirtualImage("northwind-current", s.Account(northwind), s.Image("northwind-base"))
}

// seedExtnets uses the ranges that are reserved for documentation, so that no address is anybody's.
func (s *seeder) seedExtnets() {
	s.act(s.User(Admin), 870)
	add := func(name, grid, prefix string) *Extnet {
		return insert(&s.call, &s.Extnets, s.newExtnet(name, latest(&s.Grids, grid), netip.MustParsePrefix(prefix)))
	}
	add("internet", mainGrid, "203.0.113.0/24").Default = true
	add("internet-north", otherGrid, "198.51.100.0/24")
}
