package sim

import "net/netip"

const (
	northwind = "northwind-retail"
	tailspin  = "tailspin-logistics"
	helios    = "helios-media"
	platform  = "platform-ops"
)

func (s *seeder) seedAccounts() {
	s.act(s.User(Admin), 640)
	retail := s.seedAccount(northwind, "Northwind Retail", Tenant, Quota{256, 512 << 10, 12_000, 48, Unlimited, 2})
	retail.ACL = append(retail.ACL, Grant{s.User(Reader), RightRead}, Grant{s.User("dmitry"), RightWrite})
	s.act(s.User(Admin), 520)
	s.seedAccount(tailspin, "Tailspin Logistics", Neighbour, Quota{96, 192 << 10, 4000, 12, 5000, 0})
	s.act(s.User(Admin), 410)
	s.seedAccount(helios, "Helios Media", "irina", noQuota)
	s.act(s.User(Admin), 400)
	s.seedAccount(platform, "Cloud operations", Admin, Quota{32, 64 << 10, 1000, 8, Unlimited, Unlimited})
}

func (s *seeder) seedAccount(name, company, owner string, quota Quota) *Account {
	return insert(&s.call, &s.Accounts, &Account{
		Record: s.newRecord(name, statusConfirmed), Company: company, ACL: ACL{{s.User(owner), RightAdmin}},
		Quota: quota,
	})
}

type groupSeed struct {
	account, name, description, grid string
	vins, prefix                     string
	uplink                           bool
	quota                            Quota
}

func (s *seeder) seedGroups() {
	for i, g := range []groupSeed{
		{northwind, "production", "The online shop", mainGrid, "prod-net", "10.10.0.0/24", true,
			Quota{160, 320 << 10, 8000, 32, Unlimited, Unlimited}},
		{northwind, "staging", "Release candidates", mainGrid, "stage-net", "10.20.0.0/24", false,
			Quota{8, 16 << 10, 200, 1, Unlimited, Unlimited}},
		{northwind, "Бухгалтерия", "Учёт и отчётность", otherGrid, "finance-net", "10.30.0.0/24", true, noQuota},
		{tailspin, "fleet", "Tracking and routing", mainGrid, "fleet-net", "172.16.0.0/24", true, noQuota},
		{helios, "streaming", "Video delivery", otherGrid, "media-net", "172.20.0.0/24", true, noQuota},
		{platform, "monitoring", "Metrics and logs of the platform", mainGrid, "ops-net",
			"192.168.10.0/24", true, noQuota},
	} {
		s.act(s.Account(g.account).ACL[0].User, 395-i)
		s.seedGroup(g)
	}
}

func (s *seeder) seedGroup(g groupSeed) *Group {
	group := insert(&s.call, &s.Groups, &Group{
		Policies: s.StoragePolicies.All(),
		Record:   s.described(g.name, statusCreated, g.description), Account: s.Account(g.account),
		Grid: latest(&s.Grids, g.grid), ACL: ACL{{s.user, RightAdmin}}, Quota: g.quota,
	})
	var uplink *Network
	if g.uplink {
		uplink = must(s.extnetFor(group, 0))
	}
	group.DefaultNet = &s.addVins(group, g.vins, netip.MustParsePrefix(g.prefix), uplink).Network
	s.did("rg/create")
	return group
}
