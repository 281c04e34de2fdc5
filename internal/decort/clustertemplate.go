package decort

import "context"

// A ClusterTemplate is an item of the Kubernetes catalog.
type ClusterTemplate struct {
	Object
	Description    string   `json:"desc"`
	Version        string   `json:"version"`
	NetworkPlugins []string `json:"networkPlugins,omitempty"`
	// The maxima are 0 where the caller may not see them.
	MaxMasters int `json:"maxMasterCount,omitempty"`
	MaxWorkers int `json:"maxWorkerCount,omitempty"`
}

// ClusterTemplates lists the Kubernetes catalog.
func (c *Client) ClusterTemplates(ctx context.Context, q Query) (Page[ClusterTemplate], error) {
	return list[ClusterTemplate](ctx, c, call("k8ci/list").with(
		opt("id", q.ID).only(User), opt("by_id", q.ID).only(Admin), opt("name", q.Name), opt("status", q.State)), q)
}

// ClusterTemplate reads one catalog item.
func (c *Client) ClusterTemplate(ctx context.Context, id ID) (ClusterTemplate, error) {
	return get[ClusterTemplate](ctx, c, call("k8ci/get").with(arg("k8ciId", id)))
}
