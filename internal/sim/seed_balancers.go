package sim

func (s *seeder) seedBalancers() {
	s.act(s.User(Tenant), 370)
	shop := s.seedBalancer("production", "prod-net", "shop-web", "In front of the storefront", 1)
	shop.Sysctl = `{"net.core.somaxconn":"4096"}`
	shop.Backends = []Backend{
		{Name: "web", Algorithm: "roundrobin", Servers: s.serversOn(8080, "web-01", "web-02", "web-03")},
		{Name: "reports", Algorithm: "leastconn", Servers: s.serversOn(9000, "batch-01")},
	}
	shop.Frontends = []Frontend{
		{Name: "http", Backend: "web", Bindings: []Endpoint{{"public", shop.address(), 80}}},
		{Name: "office", Backend: "web", Bindings: []Endpoint{{"private", shop.Primary.Back.address(), 8080}}},
	}
	s.did("lb/create")

	s.act(s.User(Neighbour), 150)
	tracking := s.seedBalancer("fleet", "fleet-net", "tracking-api", "Positions from vehicles", 2)
	tracking.Backends = []Backend{{Name: "trackers", Algorithm: "leastconn",
		Servers: s.serversOn(8443, "tracker-01", "tracker-02")}}
	tracking.Frontends = []Frontend{
		{Name: "https", Backend: "trackers", Bindings: []Endpoint{{"public", tracking.address(), 443}}},
	}
	s.did("lb/create")
}

func (s *seeder) seedBalancer(groupName, vins, name, description string, nodes int) *Balancer {
	group := s.Group(groupName)
	lb := s.addBalancer(group, name, must(s.extnetFor(group, 0)), s.VinsNamed(vins), nodes)
	lb.Description, lb.Image = description, s.Image("HAProxy 2.8")
	return lb
}

func (s *seeder) serversOn(port int, vms ...string) []Endpoint {
	return each(vms, func(name string) Endpoint { return Endpoint{name, s.VM(name).NICs[0].address(), port} })
}
