package sim

import "fmt"

const (
	ubuntu  = "Ubuntu 24.04"
	debian  = "Debian 12"
	rocky   = "Rocky Linux 9"
	windows = "Windows Server 2022"

	// firstPaddedID keeps padding clear of the IDs that the seed and later calls use.
	firstPaddedID = 1_000_000
)

type vmSeed struct {
	group, name, description, image string
	cpu, ramGB, diskGB              int
	state                           string
	age                             int // days
	role                            string
}

var vmSeeds = []vmSeed{
	{"production", "web-01", "Storefront", ubuntu, 2, 4, 20, techStarted, 380, "web"},
	{"production", "web-02", "Storefront", ubuntu, 2, 4, 20, techStarted, 380, "web"},
	{"production", "web-03", "Storefront", ubuntu, 2, 4, 20, techStarted, 96, "web"},
	{"production", "db-01", "Orders database", ubuntu, 8, 32, 40, techStarted, 378, "database"},
	{"production", "batch-01", "Nightly price import", debian, 4, 8, 30, techStopped, 240, "batch"},
	{"production", "cache-01", "Session cache", debian, 2, 8, 10, techPaused, 201, "cache"},
	{"production", "ad-01", "Domain controller", windows, 2, 8, 80, techStarted, 350, "directory"},
	{"production", "gpu-01", "Recommendation training", ubuntu, 8, 32, 100, techStarted, 45, "ml"},
	{"production", "old-web", "The previous storefront", "Ubuntu 22.04", 2, 2, 20, techStopped, 385, "web"},
	{"production", "stuck-01", "", ubuntu, 1, 1, 10, techStopped, 12, ""},
	{"production", "bastion", "SSH entry point", "northwind-base", 1, 1, 12, techStarted, 384, "access"},
	{"staging", "stage-app", "Next release", ubuntu, 2, 4, 20, techStarted, 30, "web"},
	{"staging", "stage-data", "Anonymised orders", ubuntu, 4, 8, 60, techStarted, 30, "database"},
	{"Бухгалтерия", "ledger-app", "Сервер приложений", "Astra Linux 1.8", 4, 16, 60, techStarted, 300, "accounting"},
	{"Бухгалтерия", "ledger-sql", "База данных", "Astra Linux 1.8", 4, 16, 200, techStarted, 300, "database"},
	{"Бухгалтерия", "архив-2023", "Закрытый период", windows, 2, 4, 120, techStopped, 290, ""},
	{"fleet", "tracker-01", "Vehicle positions", rocky, 4, 8, 40, techStarted, 360, "api"},
	{"fleet", "tracker-02", "Vehicle positions", rocky, 4, 8, 40, techStarted, 150, "api"},
	{"fleet", "route-planner", "Route optimisation", "tailspin-base", 16, 32, 50, techStarted, 88, "batch"},
	{"fleet", "warehouse-sql", "Stock database", rocky, 4, 16, 300, techStarted, 355, "database"},
	{"fleet", "edi-gateway", "Partner exchange", windows, 2, 4, 60, techStopped, 270, ""},
	{"streaming", "origin-01", "Media origin", debian, 8, 16, 500, techStarted, 330, "origin"},
	{"streaming", "edge-01", "Edge cache", "FreeBSD 14", 4, 16, 250, techStarted, 210, "cache"},
	{"streaming", "edge-02", "Edge cache", "FreeBSD 14", 4, 16, 250, techDown, 210, "cache"},
	{"streaming", "transcoder-01", "Live transcoding", ubuntu, 16, 16, 40, techStarted, 64, "batch"},
	{"streaming", "transcoder-02", "Live transcoding", ubuntu, 16, 16, 40, techStopped, 3, "batch"},
	{"monitoring", "metrics", "Time series", debian, 4, 8, 200, techStarted, 388, "monitoring"},
	{"monitoring", "logs", "Log search", debian, 4, 16, 300, techStarted, 388, "monitoring"},
	{"monitoring", "status-page", "Public status page", ubuntu, 1, 1, 10, techStarted, 20, "web"},
}

func (s *seeder) seedVMs() {
	for _, seed := range vmSeeds {
		s.seedVM(seed)
	}
	s.act(s.User(Tenant), 11)
	production := s.Group("production")

	db := s.VM("db-01")
	db.CPUPin, db.HugePages, db.AutoStart = true, true, true
	db.bootDisk().Name = "db-01-system"
	data := Disk{Account: production.Account, Type: diskData, Size: 500, Pool: db.bootDisk().Pool}
	s.addDisk("db-01-data", data).attachTo(db)
	s.did("compute/diskAdd", &db.Record)
	data.Size, data.Pool.Name = 100, "hdd"
	s.addDisk("spare-data", data)
	s.did("disks/create")

	gpu := s.VM("gpu-01")
	insert(&s.call, &s.PCIDevices, &PCIDevice{
		Record: s.described("accelerator-1", statusEnabled, "48 GB compute card"),
		Type:   "gpu", HWPath: "0000:3b:00.0", Stack: gpu.Stack, Group: production, VM: gpu,
	})
	s.did("compute/attachPciDevice", &gpu.Record)

	for _, name := range []string{"bastion", "edge-01", "status-page"} {
		vm := s.VM(name)
		vm.NICs = append(vm.NICs, s.plugInto(must(s.extnetFor(vm.Group, 0))))
	}
	s.VM("stuck-01").Status = statusModeled
	s.act(s.User(Tenant), 5)
	s.discardVM(s.VM("old-web"), false, true)
	s.did("compute/delete", &s.VM("old-web").Record)
}

func (s *seeder) seedVM(seed vmSeed) {
	group := s.Group(seed.group)
	s.act(group.ACL[0].User, seed.age)
	vm := s.seedPlainVM(group, seed.name, Size{seed.cpu, seed.ramGB << 10}, s.Image(seed.image), seed.diskGB)
	vm.Description = seed.description
	vm.Userdata = fmt.Sprintf(`{"hostname":%q,"password":%q}`, seed.name, s.newSecret())
	if seed.role != "" {
		vm.Tags = map[string]string{"role": seed.role, "env": seed.group}
	}
	s.did("kvmx86/create")
	vm.boot()
	vm.TechStatus = seed.state

	history := []string{"compute/resize", "compute/update", "compute/reboot"}[:min(seed.age/100, 3)]
	switch seed.state {
	case techStopped:
		history = append(history, "compute/stop")
	case techPaused:
		history = append(history, "compute/pause")
	}
	for i, method := range history {
		s.act(s.user, seed.age/(2*i+2))
		s.did(method, &vm.Record)
	}
}

func (s *seeder) seedPlainVM(group *Group, name string, size Size, image *Image, diskGB int) *VM {
	return s.addVM(name, VM{
		Group: group, Size: size, Tuning: defaultTuning, Driver: driverX86, NICs: []*NIC{{Network: group.DefaultNet}},
		Stack: must(s.pickStack(group.Grid, 0, s.VMs.lastID)),
	}, must(s.planBootDisk(group, image, diskGB, 0, "")))
}

// padVMs adds running VMs until that many are live.
// Half go to an account of the tenant's, and none counts against a quota.
func (s *seeder) padVMs(total int) {
	lacking := total - len(s.VMs.Where((*VM).live))
	if lacking <= 0 {
		return
	}
	const analytics = "northwind-analytics"
	s.act(s.User(Tenant), 200)
	s.seedAccount(analytics, "Northwind Analytics", Tenant, noQuota)
	crunch := s.seedGroup(groupSeed{analytics, "compute-farm", "Demand forecasting", mainGrid, "farm-net", "10.0.0.0/8",
		false, noQuota})
	s.act(s.User("irina"), 200)
	render := s.seedGroup(groupSeed{helios, "render-farm", "Rendering", otherGrid, "render-net", "10.0.0.0/8",
		false, noQuota})

	s.VMs.lastID, s.Disks.lastID = firstPaddedID, firstPaddedID
	image := s.Image(ubuntu)
	for i := range lacking {
		group, prefix := crunch, "calc"
		if i%2 == 1 {
			group, prefix = render, "render"
		}
		s.act(group.ACL[0].User, 190-190*i/lacking)
		size := Size{CPU: 1 << s.random.IntN(4), RAM: 1024 << s.random.IntN(5)}
		s.seedPlainVM(group, fmt.Sprintf("%s-%06d", prefix, i/2+1), size, image, 20).boot()
	}
}
