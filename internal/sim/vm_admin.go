package sim

import (
	"cmp"
	"slices"
)

func init() {
	write(cloudbroker, "compute/netQos",
		"computeId!:int netId!:int netType!:EXTNET|VINS egress_rate:int ingress_rate:int ingress_burst:int",
		limitVMTraffic)
	write(cloudbroker, "compute/setNetConfig",
		`computeId!:int mac! txmode:iothread|timer ioeventfd:on|off event_idx:on|off
		queues:int rx_queue_size:int tx_queue_size:int`, tuneNIC).since(V42)
	write(cloudbroker, "compute/repairBootFs", "computeId!:int reason", repairBootFS)
	write(cloudbroker, "compute/computeciSet", "computeId!:int computeciId!:int", setVMComputeCI)
	write(cloudbroker, "compute/computeciUnset", "computeId!:int", setVMComputeCI)
	write(cloudbroker, "compute/snapshotEvictDisk", "computeId:int diskId!:int", evictDisk)
}

// Virtio is the tuning of an interface's driver, which no reply tells.
type Virtio struct {
	TxMode, IOEventFD, EventIdx string
	Queues, RxQueue, TxQueue    int
}

// limitVMTraffic sets the limits of every interface that the VM has in a network.
func limitVMTraffic(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	nics := slices.DeleteFunc(slices.Clone(vm.NICs), func(nic *NIC) bool {
		return nic.Network.Type != c.str("netType") || nic.Network.ID != c.int("netId")
	})
	if len(nics) == 0 {
		return nil, missing("connected network", c.int("netId"))
	}
	for _, nic := range nics {
		if err := nic.QoS.update(c, "ingress_burst"); err != nil { // if at all, then for the first
			return nil, err
		}
	}
	return true, nil
}

// tuneNIC needs a stopped VM. A setting can be overwritten but not removed.
func tuneNIC(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(vm.NICs, func(nic *NIC) bool { return nic.MAC == c.str("mac") })
	if i < 0 {
		return nil, notFound("Could not find interface %s", c.str("mac"))
	}
	nic := vm.NICs[i]
	if nic.public() {
		return nil, badRequest("An interface in an external network cannot be tuned")
	}
	if err := vm.checkOff("have an interface tuned"); err != nil {
		return nil, err
	}
	was := nic.Virtio
	nic.Virtio = Virtio{
		TxMode: cmp.Or(c.str("txmode"), was.TxMode), IOEventFD: cmp.Or(c.str("ioeventfd"), was.IOEventFD),
		EventIdx: cmp.Or(c.str("event_idx"), was.EventIdx),
		Queues:   c.intOr("queues", was.Queues), RxQueue: c.intOr("rx_queue_size", was.RxQueue),
		TxQueue: c.intOr("tx_queue_size", was.TxQueue),
	}
	return true, nil
}

func repairBootFS(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if vm.bootDisk() == nil {
		return nil, badRequest("Compute %s has no boot disk", vm.Name)
	}
	if err := vm.checkOff("have its file system repaired"); err != nil {
		return nil, err
	}
	vm.Repairs++
	return true, nil
}

// setVMComputeCI takes any ID, as the API has no list of compute CIs.
func setVMComputeCI(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	if c.has("computeciId") && c.int("computeciId") < 1 {
		return nil, missing("compute CI", c.int("computeciId"))
	}
	vm.ComputeCI = c.int("computeciId")
	return true, nil
}

// evictDisk takes a disk out of all of a VM's snapshots, whether the VM still has the disk or not.
func evictDisk(c *call) (any, error) {
	vm, err := c.vmToChange()
	if err != nil {
		return nil, err
	}
	disk := c.Disks.Get(c.int("diskId"))
	if !slices.ContainsFunc(vm.Snapshots, func(set *Snapshot) bool { return slices.Contains(set.Disks, disk) }) {
		return nil, notFound("No snapshot of compute %s has disk %d", vm.Name, c.int("diskId"))
	}
	for _, set := range vm.Snapshots {
		disk.leave(set)
	}
	return true, nil
}
