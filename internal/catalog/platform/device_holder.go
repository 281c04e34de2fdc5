package platform

import (
	"context"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what PCI devices and vGPUs share: a VM may hold them.

// holderValue has no name in it, as that would take a call for each row.
func holderValue(vm decort.ID) display.Value {
	if vm <= 0 {
		return display.Say("Not attached")
	}
	return display.Value{Text: i18n.M("Attached"), Link: display.Ref{Kind: kinds.VM, ID: vm.String()}}
}

func holderFact(ctx context.Context, c *decort.Client, vm decort.ID) display.Fact {
	if vm <= 0 {
		return display.Is("Virtual machine", holderValue(vm))
	}
	return kinds.NamedFact(ctx, c, "Virtual machine", kinds.VM, (*decort.Client).VM, vm)
}

// A release is how a device is taken from the VM that holds it, if one does.
type release struct {
	holder decort.VM
	unread bool
	force  bool
}

func (r *release) ask(f *resource.Form, holder decort.ID) {
	force := f.Bool(&r.force, "force", "If a VM holds it, take it by force").
		Hint("Otherwise the VM is shut down, gives the device up and starts again.")
	if holder <= 0 {
		r.force = false // or a VM that takes it meanwhile would lose it unannounced
		return
	}
	var found bool
	r.holder, found = resource.LoadIfAllowed(f, (*decort.Client).VM, holder)
	if !found {
		r.holder.ID, r.holder.Name, r.unread = holder, "#"+holder.String(), true
	}
	if !r.force && (!found || vmstep.WhenBusy(r.holder) != "" || r.holder.TechStatus == decort.Paused) {
		f.Reject(form.Fault{Field: force.Field.Name,
			Message: i18n.M(
				"%s holds it and cannot give it up in its present state. See to that VM first, or use force.",
				r.holder.Name)})
	}
}

// then plans a step that needs the device free. Unless forced, its VM gives it up while stopped.
func (r release) then(p *plan.Plan, detach, step plan.Step) error {
	if r.holder.ID == 0 {
		p.Add(step)
		return nil
	}
	p.Touch(kinds.VM, r.holder.ID)
	p.Affect(kinds.VM, r.holder.Object, "loses the device")
	if r.unread {
		p.Warn("The VM that holds it could not be read, so it is named by its ID.")
	}
	if !r.force {
		return vmstep.WhileStopped(p, r.holder, detach, step)
	}
	p.Warn("If %s is running, it may crash and lose unsaved data.", r.holder.Name)
	p.Irreversible = true
	p.Add(step.With(plan.Removal))
	return nil
}
