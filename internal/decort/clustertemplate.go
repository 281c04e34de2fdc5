package decort

import (
	"context"
	"sync"
)

// A ClusterTemplate is an item of the Kubernetes catalog.
type ClusterTemplate struct {
	Object
	Description string `json:"desc"`
	Version     string `json:"version"`
	// NetworkPlugins are not in an admin's list.
	NetworkPlugins []string `json:"networkPlugins,omitempty"`

	// The rest is for admins only, and zero for others.
	MaxMasters    int    `json:"maxMasterCount,omitempty"`
	MaxWorkers    int    `json:"maxWorkerCount,omitempty"`
	MasterImageID ID     `json:"masterImageId,omitempty"`
	WorkerImageID ID     `json:"workerImageId,omitempty"`
	MasterDriver  string `json:"masterDriver,omitempty"`
	WorkerDriver  string `json:"workerDriver,omitempty"`
	// SharedWith is empty if every account may use it.
	SharedWith []ID `json:"sharedWith,omitempty"`
}

// ClusterTemplates lists the Kubernetes catalog, with its disabled items.
func (c *Client) ClusterTemplates(ctx context.Context, q Query) (Page[ClusterTemplate], error) {
	request := call("k8ci/list").with(opt("id", q.ID).only(User), opt("status", q.State), arg("includeDisabled", true))
	if q.Deleted {
		request = call("k8ci/listDeleted").with(opt("k8cId", q.ID).only(User))
	}
	return list[ClusterTemplate](ctx, c, request.with(opt("by_id", q.ID).only(Admin), opt("name", q.Name)), q)
}

func onClusterTemplate(method string, id ID) Call {
	return call("k8ci/" + method).with(arg("k8ciId", id))
}

// ClusterTemplate reads one catalog item.
// A user's get has no status and nobody's has the time of creation, so the list
// is read too.
func (c *Client) ClusterTemplate(ctx context.Context, id ID) (ClusterTemplate, error) {
	var item ClusterTemplate
	var listing sync.WaitGroup
	listing.Go(func() { item = c.listedClusterTemplate(ctx, id) })
	t, err := get[ClusterTemplate](ctx, c, onClusterTemplate("get", id))
	listing.Wait()
	t.CreatedAt = item.CreatedAt
	if t.Status == "" {
		t.Status = item.Status
	}
	return t, err
}

// listedClusterTemplate is zero if the lists cannot be read, and destroyed if neither has the item.
func (c *Client) listedClusterTemplate(ctx context.Context, id ID) ClusterTemplate {
	for _, deleted := range []bool{false, true} {
		found, err := All(ctx, c, (*Client).ClusterTemplates, Query{ID: id, Deleted: deleted},
			func(t ClusterTemplate) bool { return t.ID == id })
		if err != nil {
			return ClusterTemplate{}
		}
		if len(found) > 0 {
			return found[0]
		}
	}
	return ClusterTemplate{Object: Object{Status: Destroyed}}
}

// What a new catalog item may be given.
var (
	NetworkPlugins = []string{"flannel", "calico", "weavenet"}
	NodeDrivers    = []string{DriverX86, DriverPPC}
)

// CreateClusterTemplate adds an item to the catalog. It cannot be edited afterwards.
func CreateClusterTemplate(t ClusterTemplate) Call {
	return call("k8ci/create").with(
		arg("name", t.Name), arg("version", t.Version), opt("description", t.Description),
		args("networkPlugins", t.NetworkPlugins), opts("sharedWith", t.SharedWith),
		arg("masterImageId", t.MasterImageID), arg("masterDriver", t.MasterDriver), arg("maxMasterCount", t.MaxMasters),
		arg("workerImageId", t.WorkerImageID), arg("workerDriver", t.WorkerDriver), arg("maxWorkerCount", t.MaxWorkers))
}

// EnableClusterTemplate offers an item for new clusters.
func EnableClusterTemplate(id ID) Call { return onClusterTemplate("enable", id) }

// DisableClusterTemplate stops offering an item.
func DisableClusterTemplate(id ID) Call { return onClusterTemplate("disable", id) }

// RestoreClusterTemplate takes an item out of the recycle bin.
func RestoreClusterTemplate(id ID) Call { return onClusterTemplate("restore", id) }

// DeleteClusterTemplate removes an item.
func DeleteClusterTemplate(id ID, permanently bool) Call {
	return onClusterTemplate("delete", id).with(arg("permanently", permanently))
}

// The check and the lookup for catalog items, which have no parent.
var (
	ClusterTemplateStatus = statusCheck("cluster-template.status", (*Client).ClusterTemplate)
	FindClusterTemplate   = lookup("cluster-template", (*Client).ClusterTemplates, func(ID) Query { return Query{} },
		func(ClusterTemplate) ID { return 0 })
)
