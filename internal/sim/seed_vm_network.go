package sim

import "net/netip"

func (s *seeder) seedForwards() {
	s.act(s.User(Tenant), 90)
	vm := s.VM("web-01")
	vins, nic := s.routerOf(vm)
	must(s.addNATRule(vins, NATRule{Protocol: "tcp", PublicStart: 8443, PublicEnd: 8443, LocalIP: nic.IP,
		LocalPort: 443}))
	s.did("compute/pfwAdd", &vm.Record)
}

func (s *seeder) seedDirectNets() {
	s.act(s.User(Admin), 120)
	grid := latest(&s.Grids, mainGrid)
	insert(&s.call, &s.DirectNets,
		&Network{Record: s.newRecord("sriov-pool", statusEnabled), Type: netVFNIC, Grid: grid})
	insert(&s.call, &s.DirectNets,
		&Network{Record: s.newRecord("dpdk-fabric", statusEnabled), Type: netDPDK, Grid: grid})
}

func (s *seeder) seedDevices() {
	s.act(s.User(Admin), 40)
	holder := s.VM("gpu-01")
	insert(&s.call, &s.PCIDevices, &PCIDevice{
		Record: s.described("accelerator-2", statusEnabled, "48 GB compute card"),
		Type:   "gpu", HWPath: "0000:af:00.0", Stack: holder.Stack, Group: holder.Group,
	})
	for _, name := range []string{"slice-1", "slice-2", "slice-3"} {
		insert(&s.call, &s.VGPUs, &VGPU{Record: s.newRecord(name, statusAllocated), Group: holder.Group, Type: "NVIDIA",
			Mode: "VIRTUAL", RAM: 8 << 10, Card: 1, Profile: new(1)})
	}
	s.VGPU("slice-1").vm = holder
	insert(&s.call, &s.VGPUs, &VGPU{Record: s.newRecord("whole-card", statusCreated), Group: s.Group("staging"),
		Type: "NVIDIA", Mode: "PASSTHROUGH", RAM: cardRAM[2], Card: 2})
	insert(&s.call, &s.PCIDevices, &PCIDevice{
		Record: s.described("crypto-card", statusDisabled, "Waits for a firmware update"),
		Type:   "hsm", HWPath: "0000:5e:00.0", Stack: holder.Stack, Group: s.Group("staging"),
	})
}

func (s *seeder) seedFloatingIPs() {
	for _, seed := range []struct {
		name, description, ip string
		members               []string
	}{
		{"shop-vip", "Storefront failover", "10.10.0.240", []string{"web-02", "web-03"}},
		{"edge-vip", "Public address of the edge cache", "198.51.100.240", []string{"edge-01"}},
	} {
		first, ip := s.VM(seed.members[0]), netip.MustParseAddr(seed.ip)
		inNetwork := func(nic *NIC) bool { return nic.Network.Prefix.Contains(ip) }
		s.act(first.Group.ACL[0].User, 60)
		f := s.addFloatingIP(s.described(seed.name, statusCreated, seed.description), first.Group.Account,
			&NIC{Network: first.nicWhere(inNetwork).Network, IP: ip})
		for _, name := range seed.members {
			f.join(s.VM(name), s.VM(name).nicWhere(inNetwork))
		}
		s.did("flipgroup/create")
	}
}
