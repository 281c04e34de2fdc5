package sim

import "fmt"

// seedSEPs fits out the SEP of each grid, and adds an empty one that is kept for one account.
func (s *seeder) seedSEPs() {
	s.act(s.User(Admin), 40)
	central, north := s.SEPs.All()[0], s.SEPs.All()[1]
	archive := insert(&s.call, &s.SEPs, &SEP{
		Record: s.described("dc1-archive", statusCreated, "Cold storage"), Grid: central.Grid, Type: "DORADO",
		Sharing:    Sharing{s.Account(northwind)},
		PoolAccess: map[string]PoolAccess{"vault": {Groups: []*Group{s.Group("production")}}},
	})
	for i, array := range []struct {
		sep      *SEP
		capacity int
		pools    string
	}{
		{central, 12 << 10,
			`{"name": "ssd", "types": ["B", "D"], "usage_limit": 4096, "uris": [{"ip": "192.0.2.21", "port": 3260}]},
			{"name": "hdd", "types": ["D", "T"], "usage_limit": 6144, "uris": [{"ip": "192.0.2.22", "port": 3260}]}`},
		{north, 4 << 10, `{"name": "data01", "types": ["B", "D"], "usage_limit": 3584}`},
		{archive, 32 << 10,
			`{"name": "cold", "types": ["D"], "usage_limit": 24576}, {"name": "vault", "types": ["D"], "usage_limit": 4096}`},
	} {
		sep := array.sep
		sep.configure(
			must(parseSEPConfig(
				fmt.Sprintf(`{"api_urls": ["https://192.0.2.%d:8088"], "protocol": "iscsi", "verify_tls": true,
			"disk_max_size": %d, "user_name": "decort", "user_password": %q, "chap": {"user": "initiator", "secret": %q}, "pools": [%s]}`,
					11+i, maxDiskSize, secretOf("sep", sep.ID), secretOf("chap", sep.ID), array.pools))))
		sep.Capacity, sep.CapacityLimit = array.capacity, array.capacity
		for _, stack := range s.Stacks.Where(func(stack *Stack) bool { return stack.Node.Grid == sep.Grid }) {
			sep.Consumers = append(sep.Consumers, stack.Node)
		}
	}
	central.Providers = listOf(central.Consumers[:2])
	archive.Consumers = archive.Consumers[:2]
	archive.Capacity += 16 << 10 // a shelf of which the platform has not heard yet
}
