package decort

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A VM is a cluster's node if its ID is among that cluster's masters or workers. Its name proves nothing.

const clusterReadsAtOnce = 8

func nodeIDs(groups ...NodeGroup) (ids []ID) {
	for _, group := range groups {
		for _, node := range group.Nodes {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// clustersAround lists the clusters that could own the VMs that q finds. With no access to clusters, there are none.
func (c *Client) clustersAround(ctx context.Context, q Query) ([]Cluster, error) {
	clusters, err := All(ctx, c, (*Client).Clusters, Query{GroupID: q.GroupID, Deleted: q.Deleted},
		func(k Cluster) bool {
			return (q.GroupID == 0 || k.GroupID == q.GroupID) && (q.AccountID == 0 || k.AccountID == q.AccountID)
		})
	if errors.Is(err, ErrForbidden) || errors.Is(err, ErrNoRoute) {
		return nil, nil
	}
	return clusters, err
}

// nodeOwners maps each node to its cluster. Only a get names the masters.
func (c *Client) nodeOwners(ctx context.Context, clusters []Cluster) (map[ID]Object, error) {
	whole := make([]Cluster, len(clusters))
	var reads errgroup.Group
	reads.SetLimit(clusterReadsAtOnce)
	for i, cluster := range clusters {
		reads.Go(func() (err error) {
			if whole[i], err = c.Cluster(ctx, cluster.ID); missing(err) {
				return nil
			}
			return err
		})
	}
	err := reads.Wait()
	owners := map[ID]Object{}
	for _, cluster := range whole {
		for _, id := range nodeIDs(append(cluster.Groups.Workers, cluster.Groups.Masters)...) {
			owners[id] = cluster.Object
		}
	}
	return owners, err
}

// vmsButClusterNodes does the paging itself, from a start of the list that is long enough whichever rows are nodes.
// Nodes beyond that start still count in the total.
func (c *Client) vmsButClusterNodes(ctx context.Context, q Query) (page Page[VM], err error) {
	clusters, err := c.clustersAround(ctx, q)
	if err != nil {
		return page, err
	}
	owners, err := c.nodeOwners(ctx, clusters)
	if err != nil {
		return page, err
	}
	isNode := func(vm VM) bool { return owners[vm.ID].ID != 0 }
	end, start := max(q.Page, 1)*q.Size, q
	start.NoClusterNodes = false
	if q.ShortPages {
		page, err = c.VMs(ctx, start)
		page.Items = slices.DeleteFunc(page.Items, isNode)
		return page, err
	}
	if q.Size > 0 {
		start.Page, start.Size = 1, end+len(owners)
	}
	page, err = c.VMs(ctx, start)
	read := len(page.Items)
	page.Items = slices.DeleteFunc(page.Items, isNode)
	page.Total -= read - len(page.Items)
	if q.Size > 0 {
		page.Items = page.Items[min(end-q.Size, len(page.Items)):min(end, len(page.Items))]
	}
	return page, err
}
