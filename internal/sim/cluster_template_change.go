package sim

import (
	"cmp"
	"slices"
)

// balancerImage names the image that the platform puts behind every new catalog item's balancers.
const balancerImage = "HAProxy 2.8"

func init() {
	write(cloudbroker, "k8ci/create",
		`name! version! description networkPlugins!:[]flannel|weavenet|calico sharedWith:[]int
		masterDriver!:KVM_X86|KVM_PPC masterImageId!:int maxMasterCount!:int
		workerDriver!:KVM_X86|KVM_PPC workerImageId!:int maxWorkerCount!:int`, createClusterTemplate)
	write(cloudbroker, "k8ci/enable", "k8ciId!:int", setClusterTemplateStatus(statusEnabled))
	write(cloudbroker, "k8ci/disable", "k8ciId!:int", setClusterTemplateStatus(statusDisabled))
	write(cloudbroker, "k8ci/delete", "k8ciId!:int permanently:bool", deleteClusterTemplate)
	write(cloudbroker, "k8ci/restore", "k8ciId!:int", restoreClusterTemplate)
}

func createClusterTemplate(c *call) (any, error) {
	t := &ClusterTemplate{
		Record: c.newRecord(c.str("name"), statusEnabled), Version: c.str("version"),
		NetworkPlugins: c.strs("networkPlugins"),
		MasterDriver:   c.str("masterDriver"), MasterImage: c.Images.Get(c.int("masterImageId")),
		MaxMasters:   c.int("maxMasterCount"),
		WorkerDriver: c.str("workerDriver"), WorkerImage: c.Images.Get(c.int("workerImageId")),
		MaxWorkers:    c.int("maxWorkerCount"),
		BalancerImage: c.Image(balancerImage),
	}
	t.Description = c.str("description")
	for _, id := range c.ints("sharedWith") {
		account := c.Accounts.Get(id)
		if account == nil || !account.live() {
			return nil, missing("account", id)
		}
		t.Sharing = append(t.Sharing, account)
	}
	if t.MaxMasters < 1 || t.MaxWorkers < 1 || len(t.NetworkPlugins) == 0 {
		return nil, badRequest("A k8ci should allow at least one master, one worker and one network plugin")
	}
	if err := cmp.Or(checkName(t.Name), c.checkNodeImage("master"), c.checkNodeImage("worker")); err != nil {
		return nil, err
	}
	return insert(c, &c.ClusterTemplates, t).ID, nil
}

// checkNodeImage reads the parameters whose names start with the role.
func (c *call) checkNodeImage(role string) error {
	image, driver := c.Images.Get(c.int(role+"ImageId")), c.str(role+"Driver")
	switch {
	case image == nil:
		return missing("image", c.int(role+"ImageId"))
	case image.Type == imageCD || !slices.Contains(image.Drivers, driver):
		return badRequest("Image %s cannot boot a %s node with driver %s", image.Name, role, driver)
	}
	return image.checkStatus()
}

// clusterTemplateToChange finds the item that the call names, if it is
// enabled, disabled or in one of the statuses given.
func (c *call) clusterTemplateToChange(alsoIn ...string) (*ClusterTemplate, error) {
	t, err := lookup(c, &c.ClusterTemplates, "k8ci", c.int("k8ciId"), RightAdmin)
	if err != nil {
		return nil, err
	}
	return t, t.checkStatus(append(alsoIn, statusDisabled)...)
}

func setClusterTemplateStatus(status string) handler {
	return func(c *call) (any, error) {
		t, err := c.clusterTemplateToChange()
		if err != nil {
			return nil, err
		}
		t.Status = status
		return true, nil
	}
}

func deleteClusterTemplate(c *call) (any, error) {
	t, err := c.clusterTemplateToChange(statusDeleted)
	if err != nil {
		return nil, err
	}
	c.discard(&t.Record, c.boolOr("permanently", true))
	return true, nil
}

func restoreClusterTemplate(c *call) (any, error) {
	t, err := c.clusterTemplateToChange(statusDeleted)
	if err != nil {
		return nil, err
	}
	if t.Status != statusDeleted {
		return nil, conflict("K8ci %s is %s, and only a deleted one can be restored", t.Name, t.Status)
	}
	t.Status, t.Deleted = statusDisabled, Stamp{}
	return true, nil
}
