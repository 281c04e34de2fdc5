package sim

import (
	"cmp"
	"encoding/json"
)

func init() {
	write(both, "lb/create",
		"rgId!:int name! desc extnetId:int vinsId:int start:bool highlyAvailable:bool sysctlParams:[]json",
		createBalancer)
	write(both, "lb/update", "lbId!:int desc!", onBalancer(describeBalancer))
	write(both, "lb/updateSysctParams", "lbId!:int sysctlParams!:[]json", onBalancer(setBalancerSysctl))
	write(both, "lb/makeHighlyAvailable", "lbId!:int", pairBalancer)
	write(both, "lb/start", "lbId!:int", onBalancer(startBalancer))
	write(both, "lb/stop", "lbId!:int", onBalancer(stopBalancer))
	write(both, "lb/restart", "lbId!:int", onBalancer(restartBalancer))
	write(both, "lb/enable", "lbId!:int", onBalancer(enableBalancer, statusDisabled))
	write(both, "lb/disable", "lbId!:int", onBalancer(disableBalancer, statusDisabled))
	write(both, "lb/delete", "lbId!:int permanently:bool", onBalancer(deleteBalancer, statusDisabled, statusDeleted))
	write(both, "lb/restore", "lbId!:int", onBalancer(restoreBalancer, statusDisabled, statusDeleted))
}

func createBalancer(c *call) (any, error) {
	group, err := c.group(RightWrite)
	if err != nil {
		return nil, err
	}
	name, nodes := c.str("name"), 1
	if c.bool("highlyAvailable") {
		nodes = 2
	}
	if c.Balancers.Find(func(lb *Balancer) bool { return lb.Group == group && lb.holdsName(name) }) != nil {
		return nil, conflict("Load balancer with name %s already exists in resource group %s", name, group.Name)
	}
	place, placeErr := c.placeBalancer(group)
	sysctl, sysctlErr := c.balancerSysctl()
	if err := cmp.Or(group.checkStatus(), checkName(name), placeErr, sysctlErr); err != nil {
		return nil, err
	}
	if err := c.checkBalancerRoom(place, balancerAddresses(nodes)); err != nil {
		return nil, err
	}
	lb := c.addBalancer(group, name, place.Extnet, place.Vins, nodes)
	lb.Description, lb.Sysctl = c.str("desc"), sysctl
	if !c.boolOr("start", true) {
		lb.Status, lb.TechStatus = statusCreated, techStopped
	}
	return lb.ID, nil
}

// placeBalancer returns a balancer that has only its group and the call's networks. An ID of 0 is no network.
func (c *call) placeBalancer(group *Group) (lb *Balancer, err error) {
	lb = &Balancer{Group: group}
	if id := c.int("extnetId"); id != 0 {
		if lb.Extnet, err = c.networkFor(group, netExtnet, id); err != nil {
			return nil, err
		}
	}
	if id := c.int("vinsId"); id != 0 {
		if _, err = c.networkFor(group, netVins, id); err != nil {
			return nil, err
		}
		lb.Vins = c.Vins.Get(id)
	}
	if len(lb.networks()) == 0 {
		return nil, badRequest("At least one of extnetId and vinsId is needed")
	}
	return lb, nil
}

// checkBalancerRoom refuses to give a balancer that many more addresses in each of its networks.
func (c *call) checkBalancerRoom(lb *Balancer, addresses int) error {
	for _, network := range lb.networks() {
		if err := network.checkRoom(addresses); err != nil {
			return err
		}
	}
	if lb.Extnet == nil {
		return nil
	}
	return c.checkQuota(lb.Group, demand{publicIPs: addresses})
}

// balancerSysctl joins the call's list of objects into one.
func (c *call) balancerSysctl() (string, error) {
	joined := map[string]json.RawMessage{}
	for _, item := range c.strs("sysctlParams") {
		if json.Unmarshal([]byte(item), &joined) != nil {
			return "", badRequest("Each item of sysctlParams should be an object")
		}
	}
	encoded, err := json.Marshal(joined)
	return string(encoded), err
}

func describeBalancer(c *call, lb *Balancer) error {
	lb.Description = c.str("desc")
	return nil
}

func setBalancerSysctl(c *call, lb *Balancer) error {
	sysctl, err := c.balancerSysctl()
	if err == nil {
		lb.Sysctl = sysctl
	}
	return err
}

// pairBalancer leaves the bindings on the addresses that they have.
func pairBalancer(c *call) (any, error) {
	lb, err := c.balancerToChange()
	if err != nil {
		return nil, err
	}
	if lb.HighlyAvailable() {
		return nil, conflict("Load balancer %s is highly available already", lb.Name)
	}
	if err := c.checkBalancerRoom(lb, balancerAddresses(2)-1); err != nil {
		return nil, err
	}
	c.plugBalancer(lb, &lb.Secondary, &lb.Floating)
	if c.broker {
		return true, nil
	}
	return lb.ID, nil
}

// startBalancer refuses one that has never been enabled.
func startBalancer(_ *call, lb *Balancer) error {
	if lb.Status != statusEnabled {
		return conflict("Load balancer %s is %s, enable it first", lb.Name, lb.Status)
	}
	lb.TechStatus = techStarted
	return nil
}

func stopBalancer(_ *call, lb *Balancer) error {
	lb.TechStatus = techStopped
	return nil
}

func restartBalancer(_ *call, lb *Balancer) error {
	if lb.TechStatus != techStarted {
		return conflict("Load balancer %s is not running", lb.Name)
	}
	lb.Restarts++
	return nil
}

func enableBalancer(_ *call, lb *Balancer) error {
	lb.Status = statusEnabled
	return nil
}

func disableBalancer(_ *call, lb *Balancer) error {
	lb.Status, lb.TechStatus = statusDisabled, techStopped
	return nil
}

func (lb *Balancer) checkStandalone() error {
	if lb.ForCluster {
		return conflict("Load balancer %s is part of a Kubernetes cluster", lb.Name)
	}
	return nil
}

func deleteBalancer(c *call, lb *Balancer) error {
	permanently := c.boolOr("permanently", true)
	if lb.Status == statusDeleted && !permanently {
		return lb.checkStatus()
	}
	if err := lb.checkStandalone(); err != nil {
		return err
	}
	c.discardBalancer(lb, permanently)
	return nil
}

// restoreBalancer leaves the balancer disabled.
func restoreBalancer(c *call, lb *Balancer) error {
	if lb.Status != statusDeleted {
		return conflict("Load balancer %s is %s, and only a deleted one can be restored", lb.Name, lb.Status)
	}
	if err := cmp.Or(lb.checkStandalone(), lb.Group.checkStatus(),
		c.checkQuota(lb.Group, demand{publicIPs: publicIPs(lb.nics()...)})); err != nil {
		return err
	}
	lb.Status, lb.Deleted = statusDisabled, Stamp{}
	return nil
}
