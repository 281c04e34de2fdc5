package sim

import "net/netip"

// seedReservation names its address, so that what VMs are given stays the same.
func (s *seeder) seedReservation(into *[]Reservation, n *Network, ip, mac string, r Reservation) {
	r.NIC = &NIC{Network: n, IP: netip.MustParseAddr(ip), MAC: mac}
	must(s.reserve(into, r))
}

func (s *seeder) seedVinsParts() {
	s.act(s.User(Tenant), 140)
	prod := s.VinsNamed("prod-net")
	s.seedReservation(&prod.Reservations, &prod.Network, "10.10.0.245", "52:54:00:0a:00:f0",
		Reservation{Type: reservedVIP})
	s.seedReservation(&prod.Reservations, &prod.Network, "10.10.0.254", "", Reservation{Type: reservedExclude})
	s.did("vins/ipReserve", &prod.Record)
	s.act(s.user, 120)
	must(true, prod.addRoute(&prod.Network, routeSpec{"172.31.0.0", "255.255.0.0", "10.10.0.254"}, nil))
	s.did("vins/staticRouteAdd", &prod.Record)

	s.act(s.user, 90)
	finance := s.VinsNamed("finance-net")
	must(s.addNATRule(finance, NATRule{Protocol: "tcp", PublicStart: 1560, PublicEnd: 1591,
		LocalIP: s.VM("ledger-app").NICs[0].IP, LocalPort: 1560}))
	s.did("vins/natRuleAdd", &finance.Record)

	s.act(s.user, 60)
	retail := s.Account(northwind)
	shared := insert(&s.call, &s.Vins, s.newVins(retail, prod.Grid, "backbone", netip.MustParsePrefix("10.100.0.0/22")))
	shared.Description = "Shared by all the groups"
	s.did("vins/createInAccount")

	s.act(s.user, 9)
	s.discardVins(s.addVins(prod.Group, "old-net", netip.MustParsePrefix("10.9.0.0/24"), nil), false)
	s.did("vins/delete")
}

func (s *seeder) seedExtnetParts() {
	internet := s.Extnet("internet")
	internet.Description, internet.DNS = "Public addresses of the central site", []string{"192.0.2.53", "192.0.2.54"}
	for _, ip := range []string{"203.0.113.253", "203.0.113.254"} {
		s.seedReservation(&internet.Reservations, &internet.Network, ip, "", Reservation{Type: reservedExclude})
	}
	must(true, internet.addRoute(&internet.Network, routeSpec{"192.0.2.0", "255.255.255.0", "203.0.113.254"}, nil))
	if s.version < V42 {
		return
	}
	for _, kept := range []struct{ ip, account string }{{"203.0.113.241", northwind}, {"203.0.113.242", northwind},
		{"203.0.113.245", tailspin}} {
		internet.Kept[netip.MustParseAddr(kept.ip)] = s.Account(kept.account)
	}
}

// seedRestrictedExtnets adds a very small network, and a very large one that is not in service yet.
func (s *seeder) seedRestrictedExtnets() {
	add := func(name, prefix, description string, excluded ...[2]string) *Extnet {
		e := insert(&s.call, &s.Extnets, s.newExtnet(name, latest(&s.Grids, mainGrid), netip.MustParsePrefix(prefix)))
		e.Description, e.Sharing = description, Sharing{s.Account("platform-ops")}
		for _, ends := range excluded {
			e.exclude(addressesFrom(netip.MustParseAddr(ends[0]), netip.MustParseAddr(ends[1])))
		}
		return e
	}
	add("office-link", "192.0.2.64/28", "Leased line to the office", [2]string{"192.0.2.66", "192.0.2.68"})
	add("carrier-nat", "100.64.0.0/16", "Behind the carrier's NAT",
		[2]string{"100.64.0.2", "100.64.1.127"}, [2]string{"100.64.40.10", "100.64.40.10"},
		[2]string{"100.64.255.0", "100.64.255.254"}).Status = statusDisabled
}
