package sim

import (
	"cmp"
	"slices"
)

func init() {
	const id = "vinsId!:int a.reason"
	write(both, "vins/enable", id, changeVins(setVinsStatus(statusEnabled), statusDisabled))
	write(both, "vins/disable", id, changeVins(setVinsStatus(statusDisabled), statusDisabled))
	write(both, "vins/delete", id+" force:bool permanently:bool", changeVins(deleteVins, statusDisabled, statusDeleted))
	write(both, "vins/restore", id, changeVins(restoreVins, statusDisabled, statusDeleted))
}

func setVinsStatus(status string) func(*call, *Vins) error {
	return func(_ *call, v *Vins) error {
		v.Status = status
		return nil
	}
}

// vmsIn lists the VMs that have an address in a network. One in the recycle bin keeps its own.
func (cloud *Cloud) vmsIn(n *Network) []*VM {
	return cloud.VMs.Where(func(vm *VM) bool {
		return slices.ContainsFunc(vm.NICs, func(nic *NIC) bool { return nic.Network == n })
	})
}

// deleteVins detaches VMs if it is forced to. Nothing takes it from under a cluster, a balancer or a floating IP.
func deleteVins(c *call, v *Vins) error {
	permanently, attached := c.bool("permanently"), c.vmsIn(&v.Network)
	cluster := c.Clusters.Find(func(k *Cluster) bool { return k.Vins == v && k.live() })
	balancer := c.Balancers.Find(func(lb *Balancer) bool { return lb.Vins == v && lb.live() })
	floating := c.FloatingIPs.Find(func(f *FloatingIP) bool { return f.live() && f.Address.Network == &v.Network })
	switch {
	case v.Status == statusDeleted && !permanently:
		return v.checkStatus()
	case cluster != nil:
		return conflict("ViNS %s is used by cluster %s", v.Name, cluster.Name)
	case balancer != nil:
		return conflict("ViNS %s is used by load balancer %s", v.Name, balancer.Name)
	case floating != nil:
		return conflict("ViNS %s is used by FLIP group %s", v.Name, floating.Name)
	case c.hasLiveVMs(&v.Network) && !c.bool("force"):
		return conflict("ViNS %s has computes attached, use force to detach them", v.Name)
	}
	for _, vm := range attached {
		vm.NICs = slices.DeleteFunc(vm.NICs, func(nic *NIC) bool {
			if nic.Network == &v.Network {
				unplug(nic)
			}
			return nic.Network == &v.Network
		})
	}
	v.removeNATRules(func(r NATRule) bool { return r.VM != nil })
	if v.Group != nil && v.Group.DefaultNet == &v.Network {
		v.Group.DefaultNet = nil
	}
	c.discardVins(v, permanently)
	return nil
}

// restoreVins needs no enable after it.
func restoreVins(c *call, v *Vins) error {
	if v.Status != statusDeleted {
		return conflict("ViNS %s is %s, and only a deleted one can be restored", v.Name, v.Status)
	}
	if err := cmp.Or(v.Account.checkStatus(), v.place().checkStatus(),
		c.checkQuota(v.place(), demand{publicIPs: publicIPs(v.Uplink)})); err != nil {
		return err
	}
	v.Status, v.Deleted = statusEnabled, Stamp{}
	return nil
}
