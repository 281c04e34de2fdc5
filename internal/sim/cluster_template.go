package sim

import "slices"

func init() {
	read(both, "k8ci/list", `u.id:int a.by_id:int name status includeDisabled:bool masterDriver workerDriver netPlugins
		page:int size:int`, listClusterTemplates)
	read(both, "k8ci/listDeleted",
		"u.k8cId:int a.by_id:int name masterDriver workerDriver netPlugins page:int size:int", listClusterTemplates)
	read(both, "k8ci/get", "k8ciId!:int", getClusterTemplate)
}

// A ClusterTemplate is an item of the Kubernetes catalog.
type ClusterTemplate struct {
	Record
	Sharing
	Version                    string
	MasterImage, WorkerImage   *Image
	MasterDriver, WorkerDriver string
	BalancerImage              *Image
	MaxMasters, MaxWorkers     int
	NetworkPlugins             []string
}

// ClusterTemplate finds the latest catalog item with that name.
func (cloud *Cloud) ClusterTemplate(name string) *ClusterTemplate {
	return latest(&cloud.ClusterTemplates, name)
}

func (c *call) clusterTemplate() (*ClusterTemplate, error) {
	return lookupDiscreetly(c, &c.ClusterTemplates, "k8ci", c.int("k8ciId"), RightRead)
}

func listClusterTemplates(c *call) (any, error) {
	return pagedShaped(c, c.ClusterTemplates.Where(func(t *ClusterTemplate) bool {
		return c.sees(t) && c.wantsStatus(t.Status, "") && (t.Status != statusDisabled || c.bool("includeDisabled")) &&
			c.wantsID("id", t.ID) && c.wantsID("k8cId", t.ID) && c.wantsID("by_id", t.ID) &&
			c.wantsPart("name", t.Name) &&
			c.wantsExactly("masterDriver", t.MasterDriver) && c.wantsExactly("workerDriver", t.WorkerDriver) &&
			(!c.has("netPlugins") || slices.Contains(t.NetworkPlugins, c.str("netPlugins")))
	}), (*ClusterTemplate).userItem, (*ClusterTemplate).adminItem), nil
}

func getClusterTemplate(c *call) (any, error) {
	template, err := c.clusterTemplate()
	if err != nil {
		return nil, err
	}
	return shaped(c, template, (*ClusterTemplate).userWire, (*ClusterTemplate).adminWire), nil
}

type templateWire struct {
	ID      int    `json:"id"`
	Name    string `json:"name"`
	Desc    string `json:"desc"`
	Version string `json:"version"`
}

func (t *ClusterTemplate) wire() templateWire {
	return templateWire{t.ID, t.Name, t.Description, t.Version}
}

type userTemplateWire struct {
	templateWire
	NetworkPlugins []string `json:"networkPlugins"`
}

func (t *ClusterTemplate) userWire() userTemplateWire {
	return userTemplateWire{t.wire(), listOf(t.NetworkPlugins)}
}

type userTemplateItemWire struct {
	userTemplateWire
	CreatedTime int64  `json:"createdTime"`
	LBImageID   int    `json:"lbImageId"`
	Status      string `json:"status"`
}

func (t *ClusterTemplate) userItem() userTemplateItemWire {
	return userTemplateItemWire{t.userWire(), unix(t.Created.At), t.BalancerImage.ID, t.Status}
}

type templateDetailWire struct {
	GID            int    `json:"gid"`
	GUID           int    `json:"guid"`
	LBImageID      int    `json:"lbImageId"`
	MasterDriver   string `json:"masterDriver"`
	MasterImageID  int    `json:"masterImageId"`
	MaxMasterCount int    `json:"maxMasterCount"`
	MaxWorkerCount int    `json:"maxWorkerCount"`
	SharedWith     []int  `json:"sharedWith"`
	Status         string `json:"status"`
	WorkerDriver   string `json:"workerDriver"`
	WorkerImageID  int    `json:"workerImageId"`
}

func (t *ClusterTemplate) detail() templateDetailWire {
	return templateDetailWire{
		GID: t.MasterImage.Pool.SEP.Grid.ID, GUID: t.ID, LBImageID: t.BalancerImage.ID, SharedWith: t.ids(),
		Status:       t.Status,
		MasterDriver: t.MasterDriver, MasterImageID: t.MasterImage.ID, MaxMasterCount: t.MaxMasters,
		WorkerDriver: t.WorkerDriver, WorkerImageID: t.WorkerImage.ID, MaxWorkerCount: t.MaxWorkers,
	}
}

type adminTemplateWire struct {
	userTemplateWire
	templateDetailWire
	Milestones int `json:"milestones"`
}

func (t *ClusterTemplate) adminWire() adminTemplateWire {
	return adminTemplateWire{t.userWire(), t.detail(), len(t.Audits)}
}

// adminTemplateItemWire lacks the network plugins, which an admin has to get item by item.
type adminTemplateItemWire struct {
	templateWire
	templateDetailWire
	CreatedTime int64 `json:"createdTime"`
}

func (t *ClusterTemplate) adminItem() adminTemplateItemWire {
	return adminTemplateItemWire{t.wire(), t.detail(), unix(t.Created.At)}
}
