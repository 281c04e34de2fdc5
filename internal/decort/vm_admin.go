package decort

import "slices"

// The calls in this file are for admins.

// LimitVMTraffic sets the limits of all the interfaces that a VM has in nic's network.
func LimitVMTraffic(vm ID, nic NIC, q QoS) Call {
	return onVM("netQos", vm).with(arg("netType", nic.NetType), arg("netId", nic.NetID),
		arg("egress_rate", q.EgressRate), arg("ingress_rate", q.IngressRate), arg("ingress_burst", q.IngressBurst))
}

// Virtio is the tuning of an interface's driver, with libvirt's values. What is zero is not sent.
type Virtio struct {
	TxMode, IOEventFD, EventIdx string
	Queues, RxQueue, TxQueue    int
}

// TuneNIC needs a stopped VM. Its names are unconfirmed, and no reply is known to tell the result.
func TuneNIC(vm ID, nic NIC, v Virtio) Call {
	return onVM("setNetConfig", vm).
		with(arg("mac", nic.MAC), opt("txmode", v.TxMode), opt("ioeventfd", v.IOEventFD), opt("event_idx", v.EventIdx),
			opt("queues", v.Queues), opt("rx_queue_size", v.RxQueue), opt("tx_queue_size", v.TxQueue))
}

// RepairBootFS checks and mends the file system of a VM's boot disk.
func RepairBootFS(vm ID) Call { return onVM("repairBootFs", vm).reason() }

// SetVMComputeCI ties a VM to a compute configuration item or, given 0, to none.
func SetVMComputeCI(vm, ci ID) Call {
	if ci == 0 {
		return onVM("computeciUnset", vm)
	}
	return onVM("computeciSet", vm).with(arg("computeciId", ci))
}

// EvictDisk takes a disk out of all of a VM's snapshots.
func EvictDisk(vm, disk ID) Call { return onVM("snapshotEvictDisk", vm).with(arg("diskId", disk)) }

// SnapshotsWith returns the snapshots that cover a disk.
func SnapshotsWith(snapshots []Snapshot, disk ID) []Snapshot {
	return slices.DeleteFunc(slices.Clone(snapshots), func(s Snapshot) bool { return !slices.Contains(s.Disks, disk) })
}

// NICLimits are the limits of the interface with a MAC.
type NICLimits struct {
	MAC string
	QoS QoS
}

// Checks of these calls.
var (
	VMTrafficLimited = check("vm.qos", (*Client).VM, func(vm VM, want NICLimits) bool {
		return slices.ContainsFunc(vm.NICs, func(nic NIC) bool { return NICLimits{nic.MAC, nic.QoS} == want })
	})
	VMHasComputeCI = check("vm.computeci", (*Client).VM, func(vm VM, want ID) bool { return vm.ComputeCIID == want })
	VMDiskEvicted  = check("vm.evicted", (*Client).VMSnapshots, func(s []Snapshot, disk ID) bool {
		return len(SnapshotsWith(s, disk)) == 0
	})
)
