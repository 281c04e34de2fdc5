package sim

import "cmp"

func init() {
	write(both, "k8s/update", "k8sId!:int name desc", updateCluster)
	write(both, "k8s/start", "k8sId!:int", startCluster)
	write(both, "k8s/stop", "k8sId!:int", stopCluster)
	write(both, "k8s/enable", "k8sId!:int", enableCluster)
	write(both, "k8s/disable", "k8sId!:int", disableCluster)
	write(both, "k8s/restore", "k8sId!:int", restoreCluster)
}

// clusterToChange finds the cluster that the call names, if it is not busy and
// its status is a usual one or one of those given.
func (c *call) clusterToChange(alsoIn ...string) (*Cluster, error) {
	k, err := c.cluster(RightWrite)
	if err != nil {
		return nil, err
	}
	if err := k.checkStatus(alsoIn...); err != nil {
		return nil, err
	}
	if k.TechStatus == techStarting || k.TechStatus == techStopping {
		return nil, conflict("K8s cluster %s is busy: %s", k.Name, k.TechStatus)
	}
	return k, nil
}

// clusterIn finds the cluster that the call names, if it is in that power state.
func (c *call) clusterIn(state string) (*Cluster, error) {
	k, err := c.clusterToChange()
	if err != nil {
		return nil, err
	}
	return k, k.checkPower(state)
}

func (k *Cluster) checkPower(state string) error {
	if k.TechStatus != state {
		return conflict("K8s cluster %s is %s, and this action needs it %s", k.Name, k.TechStatus, state)
	}
	return nil
}

func (cloud *Cloud) checkClusterName(group *Group, name string) error {
	if cloud.Clusters.Find(func(k *Cluster) bool { return k.Group == group && k.holdsName(name) }) != nil {
		return conflict("K8s cluster with name %s already exists in resource group %s", name, group.Name)
	}
	return checkName(name)
}

func updateCluster(c *call) (any, error) {
	k, err := c.clusterToChange()
	if err != nil {
		return nil, err
	}
	name := cmp.Or(c.str("name"), k.Name)
	if name != k.Name {
		if err := c.checkClusterName(k.Group, name); err != nil {
			return nil, err
		}
	}
	k.Name, k.Description = name, cmp.Or(c.str("desc"), k.Description)
	return true, nil
}

func startCluster(c *call) (any, error) {
	k, err := c.clusterIn(techStopped)
	if err != nil {
		return nil, err
	}
	for _, vm := range k.nodes() {
		if vm.off() {
			c.powerOn(vm)
		}
	}
	c.shiftCluster(k, techStarting, techStarted)
	return true, nil
}

func stopCluster(c *call) (any, error) {
	k, err := c.clusterIn(techStarted)
	if err != nil {
		return nil, err
	}
	for _, vm := range k.nodes() {
		c.shift(vm, techStopping, techStopped)
	}
	c.shiftCluster(k, techStopping, techStopped)
	return true, nil
}

// shiftCluster is shift for a cluster, which takes its balancer along.
func (cloud *Cloud) shiftCluster(k *Cluster, busy, settled string) {
	k.TechStatus = busy
	cloud.later(1, func() {
		if k.TechStatus == busy {
			k.setPower(settled)
		}
	})
}

func (k *Cluster) setPower(state string) {
	k.TechStatus = state
	if k.Balancer != nil && k.Balancer.live() {
		k.Balancer.TechStatus = state
	}
}

// setStatus gives a status to the cluster and to the parts that follow it.
func (k *Cluster) setStatus(status string) {
	k.Status, k.Service.Status = status, status
	for _, vm := range k.nodes() {
		vm.Status = status
	}
}

func enableCluster(c *call) (any, error) {
	k, err := c.clusterToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	k.setStatus(statusEnabled)
	return true, nil
}

func disableCluster(c *call) (any, error) {
	k, err := c.clusterToChange(statusDisabled)
	if err != nil {
		return nil, err
	}
	for _, vm := range k.nodes() {
		vm.TechStatus = techStopped
	}
	k.setStatus(statusDisabled)
	k.setPower(techStopped)
	return true, nil
}

// restoreCluster leaves the cluster disabled.
func restoreCluster(c *call) (any, error) {
	k, err := c.clusterToChange(statusDeleted, statusDisabled)
	if err != nil {
		return nil, err
	}
	if k.Status != statusDeleted {
		return nil, conflict("K8s cluster %s is %s, and only a deleted one can be restored", k.Name, k.Status)
	}
	var more demand
	parts := []*Record{&k.Record, &k.Service.Record}
	for _, nodes := range k.nodeGroups() {
		parts = append(parts, &nodes.Record)
	}
	for _, vm := range k.nodes() {
		parts = append(parts, &vm.Record)
		more = demand{cpu: more.cpu + vm.CPU, ram: more.ram + vm.RAM, disk: more.disk + vm.diskSpace(),
			publicIPs: more.publicIPs + publicIPs(vm.NICs...)}
	}
	if k.Balancer != nil && k.Balancer.Status == statusDeleted {
		parts, more.publicIPs = append(parts, &k.Balancer.Record), more.publicIPs+publicIPs(k.Balancer.nics()...)
	}
	if k.OwnsVins && k.Vins.Status == statusDeleted {
		parts, more.publicIPs = append(parts, &k.Vins.Record), more.publicIPs+publicIPs(k.Vins.Uplink)
	}
	if err := cmp.Or(k.Group.checkStatus(), c.checkQuota(k.Group, more)); err != nil {
		return nil, err
	}
	for _, part := range parts {
		part.Status, part.Deleted = statusEnabled, Stamp{}
	}
	for _, vm := range k.nodes() {
		for _, disk := range vm.Disks {
			disk.Status, disk.Deleted = statusAssigned, Stamp{}
		}
	}
	k.setStatus(statusDisabled)
	return true, nil
}
