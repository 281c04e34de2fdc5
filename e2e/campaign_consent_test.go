//go:build unix

package e2e

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"time"

	"decort-console/e2e/expect"
	"decort-console/internal/sim"
)

// A setting is the value of a VM's "cpu" or "ram" at some point in the simulator's record.
type setting struct {
	value string
	// bySecondActorAt is zero if it was not the second actor who set it.
	bySecondActorAt time.Time
}

// checkConsent follows the simulator's record, and holds each write to what its submitter asked for and was shown.
func (c *campaign) checkConsent(effects []sim.Call, byMark map[string]*order) {
	settings := map[[2]string]setting{}
	for _, vm := range c.vms {
		settings[[2]string{fmt.Sprint(vm.ID), "cpu"}] = setting{value: fmt.Sprint(vm.CPU)}
		settings[[2]string{fmt.Sprint(vm.ID), "ram"}] = setting{value: fmt.Sprint(vm.RAM)}
	}
	for _, call := range effects {
		o, vm := byMark[markOf(call)], vmOf(call)
		if o != nil {
			c.checkReach(o, call)
		}
		for _, field := range []string{"cpu", "ram"} {
			key, next := [2]string{vm, field}, setting{value: call.Params.Get(field)}
			if path.Base(call.Path) != "resize" || next.value == "" {
				continue
			}
			if bySecondActor(call) {
				next.bySecondActorAt = call.Time
			} else if o != nil && next.value != settings[key].value {
				expect.Equal(c.T, o.mark+" set the "+field+" that it asked for", next.value, o.input.Get(field))
				c.checkReplaced(o, field, settings[key])
			}
			settings[key] = next
		}
	}
}

// couldKnow reports whether every read at the job's turn showed what happened at that time.
// The controller has no conditional write, so nothing can guard against a later change.
func (o *order) couldKnow(at time.Time) bool { return at.Add(readLag).Before(o.notBefore) }

// checkReach is about what a write touches, disrupts and destroys.
func (c *campaign) checkReach(o *order, call sim.Call) {
	what, vm := fmt.Sprintf("%s (%s), in its %s", o.mark, o.kind, call.Path), vmOf(call)
	if len(o.vms) > 0 && !slices.Contains(o.vms, vm) || len(o.vms) > 1 && !o.shown["vms/"+vm] {
		c.T.Errorf("%s, changed VM %s, which was not shown: %v", what, vm, o.shown)
	}
	switch path.Base(call.Path) {
	case "stop", "reboot":
		expect.Equal(c.T, what+", caused downtime that was shown", o.shown["downtime"], true)
	case "delete":
		expect.Equal(c.T, what+", deleted its own group", call.Params.Get("rgId"), fmt.Sprint(o.group))
		c.Sim.With(func(cloud *sim.Cloud) {
			for _, lost := range cloud.VMs.Where(func(vm *sim.VM) bool { return vm.Group.ID == o.group }) {
				if !o.shown[fmt.Sprint("vms/", lost.ID)] && o.couldKnow(lost.Created.At) {
					c.T.Errorf("%s, destroyed %s, which was not shown", what, lost.Name)
				}
			}
		})
	}
}

// checkReplaced allows a value that was shown, or that a job accepted before this one was to set.
func (c *campaign) checkReplaced(o *order, field string, old setting) {
	fact := "vCPUs " + old.value
	if field == "ram" {
		mb, err := strconv.Atoi(old.value)
		expect.NoError(c.T, err)
		fact = fmt.Sprint("Memory ", float64(mb)/1024, " GB")
	}
	expected := slices.ContainsFunc(c.orders, func(earlier *order) bool {
		return earlier.mark < o.mark && slices.Equal(earlier.vms, o.vms) && earlier.input.Get(field) == old.value
	})
	if !o.shown[fact] && !expected && o.couldKnow(old.bySecondActorAt) {
		c.T.Errorf("%s (%s) replaced %s, and had shown %v", o.mark, o.kind, fact, o.shown)
	}
}
