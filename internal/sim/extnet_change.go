package sim

import (
	"cmp"
	"slices"
)

func init() {
	const id = "net_id!:int"
	write(cloudbroker, "extnet/update", id+" name desc", changeExtnet(updateExtnet))
	write(cloudbroker, "extnet/enable", id, changeExtnet(setExtnetStatus(statusEnabled)))
	write(cloudbroker, "extnet/disable", id, changeExtnet(setExtnetStatus(statusDisabled)))
	write(cloudbroker, "extnet/destroy", id, changeExtnet(destroyExtnet))
	write(cloudbroker, "extnet/setDefault", id, changeExtnet(setDefaultExtnet))
	write(cloudbroker, "extnet/dnsApply", id+" dns_list:[]", changeExtnet(applyDNS))
	write(cloudbroker, "extnet/ntpApply", id+" ntp_list:[]", changeExtnet(applyNTP))
	write(cloudbroker, "extnet/defaultQosUpdate", id+" egress_rate:int ingress_rate:int ingress_burst:int",
		changeExtnet(func(c *call, e *Extnet) error { return e.DefaultQoS.update(c, "ingress_burst") }))
	write(cloudbroker, "extnet/accessAdd", id+" accountId!:int", shareExtnet(true))
	write(cloudbroker, "extnet/accessRemove", id+" accountId!:int", shareExtnet(false))

	write(cloudbroker, "extnet/deviceDeploy", id, changeExtnet(deployDevice))
	write(cloudbroker, "extnet/deviceRemove", id,
		changeDevice(func(_ *call, e *Extnet) error { e.Device = nil; return nil }))
	write(cloudbroker, "extnet/deviceRestart", id, changeDevice(restartDevice))
	write(cloudbroker, "extnet/deviceMigrate", id+" stackId!:int", changeDevice(migrateDevice))
	write(cloudbroker, "extnet/raiseDown", "", raiseDownDevices)
}

// An ExtnetDevice is the VNF device of an external network. No reply tells more of it than its ID.
type ExtnetDevice struct {
	TechStatus string
	Restarts   int
	// MovedTo is nil until it is migrated.
	MovedTo *Stack
}

func (e *Extnet) deviceID() int {
	if e.Device == nil {
		return 0
	}
	return e.routerID()
}

// extnetToChange lets a disabled network be set up before it is enabled.
func (c *call) extnetToChange(param string) (*Extnet, error) {
	e, err := c.extnet(param, RightWrite)
	if err != nil {
		return nil, err
	}
	return e, e.checkStatus(statusDisabled)
}

// changeExtnet makes the handler of a write that answers true. change must refuse before it changes anything.
func changeExtnet(change func(*call, *Extnet) error) handler {
	return func(c *call) (any, error) {
		e, err := c.extnetToChange("net_id")
		if err != nil {
			return nil, err
		}
		return true, change(c, e)
	}
}

func updateExtnet(c *call, e *Extnet) error {
	name := cmp.Or(c.str("name"), e.Name)
	if err := c.checkExtnetName(e, name); err != nil {
		return err
	}
	e.Name, e.Description = name, cmp.Or(c.str("desc"), e.Description)
	return nil
}

func setExtnetStatus(status string) func(*call, *Extnet) error {
	return func(_ *call, e *Extnet) error {
		e.Status = status
		return nil
	}
}

// destroyExtnet has no restore. What is in the recycle bin still holds its address, and so stands in the way.
func destroyExtnet(c *call, e *Extnet) error {
	for _, r := range c.addressesIn(&e.Network, e.Reservations) {
		if r.Type != reservedExclude && e.leased[r.IP] && r.IP != e.deviceIP {
			return conflict("External network %s is in use: %s is taken", e.Name, r.IP)
		}
	}
	for _, group := range c.Groups.Where(func(g *Group) bool { return g.DefaultNet == &e.Network }) {
		group.DefaultNet = nil
	}
	c.discard(&e.Record, true)
	e.Default, e.Device = false, nil
	clear(e.Kept)
	return nil
}

// setDefaultExtnet keeps one default for the whole platform, as getDefault takes no grid.
func setDefaultExtnet(c *call, e *Extnet) error {
	if err := e.checkStatus(); err != nil {
		return err
	}
	for _, other := range c.Extnets.All() {
		other.Default = other == e
	}
	return nil
}

func applyDNS(c *call, e *Extnet) error {
	err := c.checkIPLists("dns_list")
	if err == nil && c.has("dns_list") {
		e.DNS = c.strs("dns_list")
	}
	return err
}

func applyNTP(c *call, e *Extnet) error {
	if c.has("ntp_list") {
		e.NTP = c.strs("ntp_list")
	}
	return nil
}

// shareExtnet answers with the accounts that have access afterwards.
func shareExtnet(grant bool) handler {
	return func(c *call) (any, error) {
		e, err := c.extnetToChange("net_id")
		if err != nil {
			return nil, err
		}
		account, err := c.account(RightRead)
		switch {
		case err != nil:
			return nil, err
		case grant && (!account.live() || slices.Contains(e.Sharing, account)):
			return nil, conflict("Account %s is deleted or has access already", account.Name)
		case grant:
			e.Sharing = append(e.Sharing, account)
		case !slices.Contains(e.Sharing, account):
			return nil, conflict("External network %s is not shared with account %s", e.Name, account.Name)
		default:
			e.Sharing = slices.DeleteFunc(e.Sharing, func(a *Account) bool { return a == account })
		}
		return e.ids(), nil
	}
}

func deployDevice(_ *call, e *Extnet) error {
	if e.Virtual || e.Device != nil {
		return conflict("External network %s is virtual or has a VNF device already", e.Name)
	}
	e.Device = &ExtnetDevice{TechStatus: techStarted}
	return nil
}

func changeDevice(change func(*call, *Extnet) error) handler {
	return changeExtnet(func(c *call, e *Extnet) error {
		if e.Device == nil {
			return conflict("External network %s has no VNF device", e.Name)
		}
		return change(c, e)
	})
}

func restartDevice(_ *call, e *Extnet) error {
	e.Device.TechStatus = techStarted
	e.Device.Restarts++
	return nil
}

func migrateDevice(c *call, e *Extnet) error {
	stack, err := c.pickStack(e.Grid, c.int("stackId"), 0)
	if err == nil {
		e.Device.MovedTo = stack
	}
	return err
}

func raiseDownDevices(c *call) (any, error) {
	for _, e := range c.Extnets.Where(func(e *Extnet) bool {
		return e.Device != nil && e.Device.TechStatus == techDown
	}) {
		e.Device.TechStatus = techStarted
	}
	return true, nil
}
