package compute

import (
	"cmp"

	"decort-console/internal/catalog/relation"

	"decort-console/internal/catalog/network"
	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// A VM is stopped only for its first interface, for losing its last, and for DPDK.

func unlessNetworked(vm decort.VM) i18n.Key {
	return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.NICs) > 0, "It has no network interface."))
}

var attachNIC = resource.Action[decort.VM, network.NICInput]{
	Slug: "attach-nic", Title: "Attach network", Place: display.InPanel,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm),
			state.OnlyIf(len(vm.NICs) < MaxNICs, "It has as many interfaces as a VM can."))
	},
	Form: func(f *resource.Form, vm decort.VM, in *network.NICInput) {
		nicFields(f, in, vm.Owner, vm.GID)
		if reason := whenHugePagesMissing(in.NetType, vm.HugePages); reason != "" {
			f.Reject(form.Fault{Field: "type", Message: i18n.M(reason)})
		}
		if in.NetType == decort.NetExtnet {
			quota.Need(f, vm.Owner, quota.PublicIPs.Demand(1, "type"))
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in network.NICInput) error {
		attach := attachStep(i18n.M("Attach the VM to %s", in.NetworkName), vm.ID, in.NewNIC,
			len(vm.NICsLike(in.NewNIC))+1).Set("Address", i18n.Raw(in.IP))
		if in.MTU != 0 {
			attach = attach.Set("MTU", i18n.Raw(in.MTU))
		}
		if len(vm.NICs) == 0 || in.NetType == decort.NetDPDK {
			return vmstep.WhileStopped(p, vm, attach)
		}
		p.Add(attach)
		return nil
	},
}

// attachStep is done when the VM has that many interfaces like nic.
func attachStep(title i18n.Message, vm decort.ID, nic decort.NewNIC, count int) plan.Step {
	step := plan.Do(title, decort.AttachNIC(vm, nic), decort.VMHasNICs(vm, decort.NICCount{Like: nic, Count: count}))
	if nic.MTU != 0 {
		return step.WithReadBack()
	}
	return step
}

func detachStep(vm decort.ID, nic decort.NIC) plan.Step {
	return plan.Do(i18n.M("Detach the interface %s", NICLabel(nic)), decort.DetachNIC(vm, nic),
		decort.VMLacksNIC(vm, nic.MAC)).With(plan.Removal)
}

// A nicLoss is interfaces that are to go, with what may depend on them.
type nicLoss struct {
	nics []decort.NIC
	relation.Loss
}

func (loss *nicLoss) load(f *resource.Form, vm decort.VM, nics ...decort.NIC) {
	loss.nics, loss.Loss = nics, losingNICs(f, vm, nics...)
	loss.OfferTidying(f)
}

func losingNICs(f *resource.Form, vm decort.VM, nics ...decort.NIC) relation.Loss {
	var addresses []relation.Address
	for _, nic := range nics {
		addresses = append(addresses, relation.AddressOf(nic))
	}
	return relation.Load(f, vm).LosingAddresses(addresses...)
}

func planNICLoss(p *plan.Plan, vm decort.VM, loss nicLoss) (err error) {
	var steps []plan.Step
	for _, nic := range loss.nics {
		steps = append(steps, detachStep(vm.ID, nic))
	}
	if len(loss.nics) < len(vm.NICs) {
		p.Add(steps...)
	} else {
		p.Warn("The VM will have no network. Only its console will reach it.")
		err = vmstep.WhileStopped(p, vm, steps...)
	}
	loss.Plan(p)
	loss.WarnOfFreedAddresses(p)
	return err
}

var detachNIC = resource.Action[decort.VM, nicLoss]{
	Slug: "detach-nic", Title: "Detach", Place: display.InPanel, Danger: true, Blocked: unlessNetworked,
	Plan: planNICLoss,
	Form: func(f *resource.Form, vm decort.VM, loss *nicLoss) {
		var nic decort.NIC
		nicField(f, &nic, vm)
		loss.load(f, vm, nic)
	},
}

// detachAllNICs names each interface, so that it takes none that the person has not seen.
var detachAllNICs = resource.Action[decort.VM, nicLoss]{
	Slug: "detach-all-nics", Title: "Detach all", Place: display.InPanel, Danger: true, Blocked: unlessNetworked,
	Plan: planNICLoss,
	Form: func(f *resource.Form, vm decort.VM, loss *nicLoss) { loss.load(f, vm, vm.NICs...) },
}

type readdressInput struct {
	nic     decort.NIC
	to      decort.NewNIC
	loss    relation.Loss
	repoint bool
}

// changeNICAddress takes an empty address to mean "keep".
var changeNICAddress = resource.Action[decort.VM, readdressInput]{
	Slug: "change-ip", Title: "Change address", Place: display.InPanel, Since: decort.V42, Blocked: unlessNetworked,
	Form: func(f *resource.Form, vm decort.VM, in *readdressInput) {
		nicField(f, &in.nic, vm, decort.NetVins, decort.NetExtnet)
		in.to = decort.NewNIC{NetType: in.nic.NetType, NetID: in.nic.NetID}
		if len(vm.NICsLike(in.to)) > 1 {
			f.Reject(form.Fault{Field: "nic",
				Message: i18n.M(
					"The VM has another interface in this network, and the platform cannot tell them apart. Detach this one and attach a new one.")})
		}
		ip := f.IP(&in.to.IP, "ip", "New address").Optional()
		f.Bool(&in.repoint, "repoint", "Make the NAT rules and balancers' servers that lead to it follow").
			Suggest(f.ForPerson())
		if in.nic.NetID == 0 {
			return
		}
		resource.Prefetch(f, relation.Around, decort.Record(vm))
		cidr := networkCIDR(f, in.nic)
		ip.Example(cidr)
		if in.to.IP != in.nic.IP {
			network.MustBeFreeAddress(f, ip, in.to, cidr, vm.AccountID)
		}
		in.loss = losingNICs(f, vm, in.nic)
	},
	Plan: func(p *plan.Plan, vm decort.VM, in readdressInput) error {
		if in.to.IP == "" || in.to.IP == in.nic.IP {
			return nil
		}
		p.Add(plan.Do(i18n.M("Change the address of the interface %s", in.nic.MAC),
			decort.ChangeIP(vm.ID, in.nic, in.to.IP),
			decort.VMHasNICs(vm.ID, decort.NICCount{Like: in.to, Count: 1})).WithReadBack().
			Change("Address", i18n.Raw(in.nic.IP), i18n.Raw(in.to.IP)))
		p.Warn("Open connections will drop, and the guest may need to renew its address.")
		in.loss.PlanMove(p, in.to.IP, in.repoint)
		return nil
	},
}

// networkCIDR is "" if the caller cannot see the network.
func networkCIDR(f *resource.Form, nic decort.NIC) string {
	if nic.NetType == decort.NetExtnet {
		found, _ := resource.LoadIfAllowed(f, (*decort.Client).Extnet, nic.NetID)
		return found.CIDR
	}
	found, _ := resource.LoadIfAllowed(f, (*decort.Client).Vins, nic.NetID)
	return found.Network
}

type mtuInput struct {
	nic decort.NIC
	mtu int
}

// changeNICMTU detaches and attaches, as the platform has no other way.
var changeNICMTU = resource.Action[decort.VM, mtuInput]{
	Slug: "change-mtu", Title: "Change MTU", Place: display.InPanel, Since: decort.V42,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(unlessNetworked(vm), whenHugePagesMissing(decort.NetDPDK, vm.HugePages))
	},
	Form: func(f *resource.Form, vm decort.VM, in *mtuInput) {
		nicField(f, &in.nic, vm, decort.NetDPDK)
		mtu := mtuField(f, &in.mtu)
		if in.nic.MTU != 0 {
			mtu.Default(in.nic.MTU)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in mtuInput) error {
		if in.mtu == in.nic.MTU {
			return nil
		}
		like := decort.NewNIC{NetType: in.nic.NetType, NetID: in.nic.NetID}
		was, to := like, like
		was.MTU, to.MTU = in.nic.MTU, in.mtu
		p.Warn("The interface gets a new MAC, and any tuning of it is lost.")
		return vmstep.WhileStopped(p, vm, detachStep(vm.ID, in.nic),
			attachStep(i18n.M("Attach it again"), vm.ID, to, len(vm.NICsLike(to))+1).
				Change("MTU", i18n.Raw(was.MTU), i18n.Raw(to.MTU)),
			plan.Do(i18n.M("Attach it again with its former MTU"), decort.AttachNIC(vm.ID, was),
				decort.VMHasNICs(vm.ID, decort.NICCount{Like: like, Count: len(vm.NICsLike(like))})).
				Run(plan.OnFailure))
	},
}

var (
	linkUp = linkAction("link-up", "Link up", "Bring the link of %s up", true, plan.NoImpact).
		RevertedBy("link-down")
	linkDown = linkAction("link-down", "Link down", "Take the link of %s down, as if its cable were pulled",
		false, plan.Downtime).RevertedBy("link-up")
)

type linkInput struct {
	nic  decort.NIC
	loss relation.Loss
}

func linkAction(slug string, title, step i18n.Key, up bool, impact plan.Impact) resource.Action[decort.VM, linkInput] {
	return resource.Action[decort.VM, linkInput]{Slug: slug, Title: title, Place: display.InPanel,
		Blocked: unlessNetworked,
		Form: func(f *resource.Form, vm decort.VM, in *linkInput) {
			nicField(f, &in.nic, vm)
			if !up {
				in.loss = losingNICs(f, vm, in.nic)
			}
		},
		Plan: func(p *plan.Plan, vm decort.VM, in linkInput) error {
			var until *decort.Check // there is none for admins, who are not told the state
			if in.nic.LinkUp != nil {
				if *in.nic.LinkUp == up {
					return nil
				}
				until = decort.VMLink(vm.ID, decort.Link{MAC: in.nic.MAC, Up: up})
			} else {
				p.Inverse.Warn("The platform did not tell how the link was before that job, or how it is now.")
			}
			p.Add(plan.Do(i18n.M(step, NICLabel(in.nic)), decort.SetLink(vm.ID, in.nic, up), until).With(impact))
			in.loss.Plan(p)
			return nil
		}}
}

// verifyMTUs reads back the MTUs of a new VM's interfaces, as the parameter's name is unconfirmed.
func verifyMTUs(p *plan.Plan, vm decort.ID, nics []decort.NewNIC) {
	for _, nic := range nics {
		if nic.MTU != 0 {
			p.Add(plan.Verify(i18n.M("Check that the MTU is %s", i18n.Raw(nic.MTU)),
				decort.VMHasNICs(vm, decort.NICCount{Like: nic, Count: 1})))
		}
	}
}
