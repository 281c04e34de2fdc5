package compute

import (
	"cmp"
	"slices"
	"strconv"

	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

type nicQoSInput struct {
	nic decort.NIC
	to  decort.QoS
}

var limitVMTraffic = resource.Action[decort.VM, nicQoSInput]{
	Slug: "qos", Title: "Limit traffic", Modes: resource.AdminOnly, Place: display.InPanel, Blocked: unlessNetworked,
	Form: func(f *resource.Form, vm decort.VM, in *nicQoSInput) {
		nicField(f, &in.nic, vm, decort.NetVins, decort.NetExtnet)
		if in.nic.MAC != "" || f.Describing() {
			network.QoSFields(f, &in.to, in.nic.QoS)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in nicQoSInput) error {
		if in.to == in.nic.QoS {
			return nil
		}
		if len(vm.NICsLike(decort.NewNIC{NetType: in.nic.NetType, NetID: in.nic.NetID})) > 1 {
			p.Warn("The platform sets limits by network, so the VM's other interfaces in this one may get them too.")
		}
		p.Add(plan.Do(i18n.M("Limit the traffic of %s", NICLabel(in.nic)), decort.LimitVMTraffic(vm.ID, in.nic, in.to),
			decort.VMTrafficLimited(vm.ID, decort.NICLimits{MAC: in.nic.MAC, QoS: in.to})).
			WithReadBack().Change("Traffic limits", network.QoSValue(in.nic.QoS).Message(),
			network.QoSValue(in.to).Message()))
		return nil
	},
}

const maxVirtioQueues = 256 // what a tap device has

// tunableNetTypes are the types of interface that the platform can tune.
var tunableNetTypes = []decort.NetType{decort.NetVins, decort.NetVFNIC, decort.NetDPDK}

func tunable(nic decort.NIC) bool { return slices.Contains(tunableNetTypes, nic.NetType) }

type virtioInput struct {
	nic decort.NIC
	decort.Virtio
}

// tuneNIC stops the VM. It has no check, as no reply is known to tell the tuning.
var tuneNIC = resource.Action[decort.VM, virtioInput]{
	Slug: "tune-nic", Title: "Tune virtio", Modes: resource.AdminOnly, Place: display.InPanel, Since: decort.V42,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(unlessNetworked(vm),
			state.OnlyIf(slices.ContainsFunc(vm.NICs, tunable), "An interface in an external network cannot be tuned."))
	},
	Form: func(f *resource.Form, vm decort.VM, in *virtioInput) {
		nicField(f, &in.nic, vm, tunableNetTypes...)
		f.Int(&in.Queues, "queues", "Queues").Optional().Range(1, maxVirtioQueues).
			Hint("Usually as many as vCPUs, which is %s.", vm.CPU)
		ringSizeField(f, &in.RxQueue, "rx_queue_size", "Receive queue size")
		ringSizeField(f, &in.TxQueue, "tx_queue_size", "Transmit queue size")
		form.OneOf(f.Form, &in.TxMode, "txmode", "Transmit mode", form.Literal("iothread", "timer")...).Optional()
		form.OneOf(f.Form, &in.IOEventFD, "ioeventfd", "Asynchronous I/O (ioeventfd)", form.Literal("on", "off")...).
			Optional()
		form.OneOf(f.Form, &in.EventIdx, "event_idx", "Fewer interrupts (event_idx)", form.Literal("on", "off")...).
			Optional()
	},
	Plan: func(p *plan.Plan, vm decort.VM, in virtioInput) error {
		if in.Virtio == (decort.Virtio{}) {
			return nil
		}
		p.Warn("A setting can be overwritten later, but not removed. The platform does not report them, so check in the guest.")
		return vmstep.WhileStopped(p, vm,
			plan.Do(i18n.M("Tune the interface %s", NICLabel(in.nic)), decort.TuneNIC(vm.ID, in.nic, in.Virtio), nil).
				Set("Queues", unlessZero(in.Queues)).Set("Receive queue size", unlessZero(in.RxQueue)).
				Set("Transmit queue size", unlessZero(in.TxQueue)).
				Set("Transmit mode", i18n.Raw(in.TxMode)).Set("Asynchronous I/O (ioeventfd)", i18n.Raw(in.IOEventFD)).
				Set("Fewer interrupts (event_idx)", i18n.Raw(in.EventIdx)))
	},
}

// ringSizeField offers the sizes with which QEMU starts.
func ringSizeField(f *resource.Form, into *int, name string, label i18n.Key) {
	var choices []form.Choice[int]
	for _, size := range []int{256, 512, 1024} {
		choices = append(choices,
			form.Choice[int]{Value: size, Key: strconv.Itoa(size), Label: unlessZero(size), Fixed: true})
	}
	form.OneOf(f.Form, into, name, label, choices...).Optional()
}

func unlessZero(n int) i18n.Message {
	if n == 0 {
		return i18n.Message{}
	}
	return i18n.Raw(strconv.Itoa(n))
}
