package sim

func (s *seeder) seedStorage() {
	dataDisk := func(name, description string, size int, beside *VM) *Disk {
		disk := s.addDisk(name, Disk{Account: beside.Group.Account, Type: diskData, Size: size,
			Pool: beside.bootDisk().Pool})
		disk.Description = description
		s.did("disks/create")
		return disk
	}

	s.act(s.User(Tenant), 120)
	shared := dataDisk("ledger-exchange", "Обмен документами", 50, s.VM("ledger-app"))
	shared.Shareable, shared.Limits = true, IOLimits{ReadIOPS: 3000, WriteIOPS: 1000, TotalBytes: 200 << 20}
	shared.attachTo(s.VM("ledger-app"))
	shared.attachTo(s.VM("ledger-sql"))
	exports := dataDisk("old-exports", "Last year's price lists", 40, s.VM("batch-01"))
	s.act(s.User(Tenant), 3)
	s.discard(&exports.Record, false)

	s.act(s.User(Neighbour), 75)
	dataDisk("route-archive", "Finished routes", 250, s.VM("route-planner"))

	for _, snapshot := range []struct {
		vm, label string
		age       int
	}{{"db-01", "before-upgrade", 9}, {"db-01", "weekly", 2}, {"web-03", "release-4.12", 6}} {
		s.act(s.User(Tenant), snapshot.age)
		s.takeSnapshot(s.VM(snapshot.vm), snapshot.label)
		s.did("compute/snapshotCreate", &s.VM(snapshot.vm).Record)
	}
}
