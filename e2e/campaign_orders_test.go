//go:build unix

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// An order is one job as it was asked for. Its mark is in every write that it makes.
type order struct {
	kind, mark string
	// path is below the mode.
	path  string
	input url.Values
	// vms is empty for a create, and for the delete of a group.
	vms   []string
	group int
	// An order comes from a script unless it is byForm.
	byForm, later bool
	// What the second actor does while its form is open, and while it waits for its time. Either may be nil.
	whileOpen, whileScheduled func()

	// schedule is the ID of the one that makes its job, if it is not submitted.
	schedule string

	// JobID is empty if the console refused it. It is planned at its turn, which is not before notBefore.
	jobID     string
	notBefore time.Time
	shown     map[string]bool

	sentAgain  int
	gaveUpTurn bool
}

// orderKinds are dealt in turn, so that each round has them all.
var orderKinds = []string{
	"reboot", "resize", "tag", "snapshot", "disk", "VM", "bulk snapshot", "bulk reboot", "stale form",
	"scheduled resize", "scheduled bulk tag", "scheduled delete", "resize that cannot start",
}

func (c *campaign) newOrders() []*order {
	var kinds []string
	for i := range jobsPerRound {
		kinds = append(kinds, orderKinds[(len(c.orders)+i)%len(orderKinds)])
	}
	c.random.Shuffle(len(kinds), func(i, j int) { kinds[i], kinds[j] = kinds[j], kinds[i] })
	for _, kind := range kinds {
		c.orders = append(c.orders, c.newOrder(kind))
	}
	return c.orders[len(c.orders)-jobsPerRound:]
}

func (c *campaign) newOrder(kind string) *order {
	mark := fmt.Sprintf("job-%04d", len(c.orders))
	o := &order{kind: kind, mark: mark, input: url.Values{"reason": {mark}}, shown: map[string]bool{}}
	o.later = strings.HasPrefix(kind, "scheduled")
	interfere := c.random.IntN(2) == 0
	switch kind {
	case "reboot":
		c.onOneVM(o, "reboot")
	case "resize": // a smaller size stops and starts the VM
		c.onOneVM(o, "resize")
		o.input.Set("cpu", fmt.Sprint(2+c.random.IntN(15)))
	case "resize that cannot start":
		c.onOneVM(o, "resize")
		o.input = url.Values{"cpu": {"1"}, "reason": {mark + " " + unstartable}}
	case "tag":
		c.onOneVM(o, "tag")
		o.input.Set("tags", mark+"=yes")
	case "snapshot":
		c.onOneVM(o, "snapshot")
		o.input.Set("label", mark)
	case "disk":
		o.path = "/disks"
		o.input = url.Values{"name": {mark}, "account": {"northwind-analytics"}, "size": {"1 GB"},
			"location": {"Central"}}
	case "VM":
		o.path = "/vms"
		o.input = url.Values{"reason": {mark}, "name": {mark}, "group": {"compute-farm"}, "image": {"debian 12"}}
	case "bulk snapshot":
		c.onSeveralVMs(o, "snapshot")
		o.input.Set("label", mark)
	case "bulk reboot":
		c.onSeveralVMs(o, "reboot")
	case "scheduled bulk tag":
		c.onSeveralVMs(o, "tag")
		o.input.Set("tags", mark+"=yes")
	case "stale form":
		c.onOneVM(o, "resize")
		o.input.Set("cpu", fmt.Sprint(2+c.random.IntN(15)))
		o.byForm, o.whileOpen = true, c.otherMemory(o.vms[0])
	case "scheduled resize":
		c.onOneVM(o, "resize")
		o.input.Set("ram", fmt.Sprint(1024*(1+c.random.IntN(8))))
		if interfere {
			o.whileScheduled = c.otherMemory(o.vms[0])
		}
	case "scheduled delete":
		c.onNewGroup(o)
		if interfere {
			o.whileScheduled = func() { c.otherVM(o.group, "newcomer") }
		}
	}
	return o
}

func (c *campaign) onOneVM(o *order, action string) {
	o.vms = []string{fmt.Sprint(c.vms[c.random.IntN(len(c.vms))].ID)}
	o.path = "/vms/" + o.vms[0] + "/" + action
}

// onSeveralVMs goes by the form, whose confirmation names the VMs that will change.
func (c *campaign) onSeveralVMs(o *order, action string) {
	for _, i := range c.random.Perm(len(c.vms))[:3] {
		o.vms = append(o.vms, fmt.Sprint(c.vms[i].ID))
	}
	o.path, o.byForm = "/vms/bulk/"+action+"?"+url.Values{"ids": o.vms}.Encode(), true
	o.input.Set("at_once", fmt.Sprint(1+c.random.IntN(2)))
}

// onNewGroup has the second actor make a group with a VM in it, for the order to destroy.
func (c *campaign) onNewGroup(o *order) {
	name, like := fmt.Sprint("doomed-", len(c.orders)), c.vms[0].Group
	made := c.Directly("rg/create", url.Values{
		"accountId": {fmt.Sprint(like.Account.ID)}, "gid": {fmt.Sprint(like.Grid.ID)}, "name": {name},
		"def_net": {"NONE"},
	})
	_, err := fmt.Fscan(made.Body, &o.group)
	expect.NoError(c.T, err)
	status := c.otherVM(o.group, "resident")
	expect.Equal(c.T, "the answer to the second actor", status, http.StatusOK)
	o.path = fmt.Sprintf("/resource-groups/%d/delete", o.group)
	o.input = harness.Plus(o.input, url.Values{"permanently": {"true"}, "with_contents": {"true"}, "confirm": {name}})
}

// otherMemory returns the second actor's change of a VM's memory, to a size that no order asks for.
func (c *campaign) otherMemory(vm string) func() {
	ram := fmt.Sprint(1024 * (9 + c.random.IntN(8)))
	return func() { c.Directly("compute/resize", url.Values{"computeId": {vm}, "ram": {ram}}) }
}

func (c *campaign) otherVM(group int, name string) (status int) {
	return c.Directly("kvmx86/create", url.Values{
		"rgId": {fmt.Sprint(group)}, "name": {name}, "cpu": {"1"}, "ram": {"512"},
		"imageId": {fmt.Sprint(c.vms[0].Image.ID)}, "start": {"false"},
	}).Code
}

func bySecondActor(call sim.Call) bool { return strings.HasPrefix(call.User, sim.Tenant) }
