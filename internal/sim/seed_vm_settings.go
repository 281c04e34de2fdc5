package sim

func (s *seeder) seedVMSettings() {
	s.act(s.User("dmitry"), 9)
	for _, name := range []string{"web-01", "web-02", "web-03"} {
		vm := s.VM(name)
		vm.Affinity = Affinity{AffinityLabel: "storefront",
			AntiAffinityRules: []AffinityRule{{"compute", "RECOMMENDED", "EQ", "role", "web"}}}
		s.did("compute/antiAffinityRuleAdd", &vm.Record)
	}
	s.act(s.User(Tenant), 8)
	db := s.VM("db-01")
	db.CustomFields = `{"cost_centre":"CC-410","backup":{"keep_days":14}}`
	s.did("compute/setCustomFields", &db.Record)
	ledger := s.VM("ledger-sql")
	ledger.Pinned, ledger.AutoStart = true, true
	s.did("compute/pinToStack", &ledger.Record)
}
