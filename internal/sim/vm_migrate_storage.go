package sim

import (
	"cmp"
	"slices"
)

const (
	migrationRunning  = "RUNNING"
	migrationFinished = "FINISHED"
	migrationAborted  = "ABORTED"

	percentPerPace = 5
)

func init() {
	write(cloudbroker, "compute/migrateStorage", "computeId!:int sepId!:int poolName! stackId!:int sync!:bool",
		migrateStorage)
	write(cloudbroker, "compute/migrateStorageAbort", "computeId!:int", abortStorageMigration)
	write(cloudbroker, "compute/migrateStorageCleanup", "computeId!:int", cleanUpStorageMigration)
	read(cloudbroker, "compute/migrateStorageInfo", "computeId!:int", getStorageMigration)
}

// A StorageMigration copies all of a VM's disks to a pool, and then moves the VM to a stack.
type StorageMigration struct {
	Status  string
	Percent int
	Pool    Pool
	Stack   *Stack
	// CleanedUp is set once the copies that the VM does not use are removed.
	CleanedUp bool

	power string // the VM's, before and after
}

func migrateStorage(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	pool, poolErr := c.pickPool(vm.Group.Grid, nil, c.int("sepId"), c.str("poolName"))
	stack, stackErr := c.pickStack(vm.Group.Grid, c.int("stackId"), 0)
	if err := cmp.Or(poolErr, stackErr); err != nil {
		return nil, err
	}
	if err := c.checkStorageMigration(vm, pool, stack); err != nil {
		return nil, err
	}
	m := &StorageMigration{Status: migrationRunning, Pool: pool, Stack: stack, power: vm.TechStatus}
	vm.StorageMigration, vm.TechStatus = m, "MIGRATING"
	if c.bool("sync") {
		m.finish(vm)
	} else {
		c.copyOn(vm, m)
	}
	return true, nil
}

func (cloud *Cloud) checkStorageMigration(vm *VM, pool Pool, stack *Stack) error {
	switch {
	case vm.StorageMigration != nil && !vm.StorageMigration.CleanedUp:
		return conflict("The last storage migration of compute %s has not been cleaned up", vm.Name)
	case !slices.ContainsFunc(vm.Disks, func(d *Disk) bool { return d.Pool != pool }):
		return conflict("Compute %s has no disk outside pool %s", vm.Name, pool.Name)
	case slices.ContainsFunc(vm.Disks, func(d *Disk) bool { return d.Shareable }):
		return conflict("Compute %s has a shared disk", vm.Name)
	case !slices.Contains(pool.SEP.Consumers, stack.Node):
		return conflict("Node %s is not a consumer of SEP %s", stack.Node.Name, pool.SEP.Name)
	case stack != vm.Stack:
		return cloud.checkMigration(vm, stack)
	}
	return nil
}

func (cloud *Cloud) copyOn(vm *VM, m *StorageMigration) {
	cloud.later(1, func() {
		if m.Status != migrationRunning || !vm.live() {
			return
		}
		m.Percent += percentPerPace
		if m.Percent < 100 {
			cloud.copyOn(vm, m)
		} else {
			m.finish(vm)
		}
	})
}

func (m *StorageMigration) finish(vm *VM) {
	m.Status, m.Percent, vm.Stack, vm.TechStatus = migrationFinished, 100, m.Stack, m.power
	for _, disk := range vm.Disks {
		disk.Pool = m.Pool
	}
	if !vm.off() {
		vm.presentDisks()
	}
}

func abortStorageMigration(c *call) (any, error) {
	vm, err := c.vm(RightWrite)
	if err != nil {
		return nil, err
	}
	m := vm.StorageMigration
	if m == nil || m.Status != migrationRunning {
		return nil, conflict("Compute %s has no storage migration in progress", vm.Name)
	}
	m.Status, vm.TechStatus = migrationAborted, m.power
	return true, nil
}

func cleanUpStorageMigration(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if vm.StorageMigration == nil || vm.StorageMigration.CleanedUp {
		return nil, conflict("Compute %s has no storage migration to clean up", vm.Name)
	}
	vm.StorageMigration.CleanedUp = true
	return true, nil
}

// storageMigrationWire is a guess: the contract gives this reply no shape.
type storageMigrationWire struct {
	ComputeID int    `json:"computeId"`
	Status    string `json:"status"`
	Progress  int    `json:"progress"`
	SEPID     int    `json:"sepId"`
	PoolName  string `json:"poolName"`
	StackID   int    `json:"stackId"`
	CleanedUp bool   `json:"cleanedUp"`
	DomainXML string `json:"domainXml"`
}

func getStorageMigration(c *call) (any, error) {
	vm, err := c.vm(RightRead)
	if err != nil {
		return nil, err
	}
	m := vm.StorageMigration
	if m == nil {
		return nil, notFound("Compute %s has had no storage migration", vm.Name)
	}
	return storageMigrationWire{
		ComputeID: vm.ID, Status: m.Status, Progress: m.Percent, SEPID: m.Pool.SEP.ID, PoolName: m.Pool.Name,
		StackID: m.Stack.ID, CleanedUp: m.CleanedUp,
		DomainXML: "<domain><devices><graphics type='vnc' passwd='" + secretOf("vnc", vm.ID) + "'/></devices></domain>",
	}, nil
}
