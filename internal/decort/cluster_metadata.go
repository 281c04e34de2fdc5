package decort

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// The replies in this file have no confirmed shape, so each is read in any that it is likely to have.

// WorkerCloudInit reads, by the ID of each group of workers, what its new nodes are set up with. That may hold secrets.
func (c *Client) WorkerCloudInit(ctx context.Context, cluster ID) (map[ID]string, error) {
	k, err := c.Cluster(ctx, cluster)
	if err != nil {
		return nil, err
	}
	texts := map[ID]string{}
	for _, group := range k.Groups.Workers {
		text, err := c.text(ctx, onWorkers("getWorkerNodesMetaData", cluster, group.ID))
		if err != nil {
			return nil, err
		}
		text = strings.TrimSpace(text)
		if text != "{}" {
			texts[group.ID] = text
		}
	}
	return texts, nil
}

type formerCloudInit struct {
	Group  ID
	Digest [sha256.Size]byte
}

var cloudInitChanged = check("cluster.cloud-init", (*Client).WorkerCloudInit,
	func(texts map[ID]string, former formerCloudInit) bool {
		return sha256.Sum256([]byte(texts[former.Group])) != former.Digest
	})

// WorkerCloudInitChanged compares with what was read before, as the platform
// may not give back the very text that it took.
func WorkerCloudInitChanged(cluster, group ID, before string) *Check {
	return cloudInitChanged(cluster, formerCloudInit{group, sha256.Sum256([]byte(before))})
}

// SetWorkerCloudInit replaces what a group's new workers are set up with.
func SetWorkerCloudInit(cluster, group ID, cloudInit string) Call {
	return onWorkers("updateWorkerNodesMetaData", cluster, group).with(arg("userData", cloudInit).secret())
}

// LiveMarks asks Kubernetes itself about one node, so it shows what was changed with kubectl too.
func (c *Client) LiveMarks(ctx context.Context, cluster, node ID) (marks NodeMarks, err error) {
	var reads errgroup.Group
	read := func(method string, into *[]string) {
		reads.Go(func() error {
			reply, err := c.text(ctx, onCluster(method, cluster).with(arg("nodeId", node)))
			*into = marksIn(reply)
			return err
		})
	}
	var labels []string
	read("getNodeLabels", &labels)
	read("getNodeTaints", &marks.Taints)
	read("getNodeAnnotations", &marks.Annotations)
	err = reads.Wait()
	marks.Labels = ownLabels(labels)
	return marks, err
}

// marksIn reads an object of keys and values, a list of strings or of taints as Kubernetes has them, or lines of text.
func marksIn(reply string) (marks []string) {
	var keyed Tags
	var several []json.RawMessage
	switch {
	case json.Unmarshal([]byte(reply), &keyed) == nil:
		for _, key := range slices.Sorted(maps.Keys(keyed)) {
			marks = append(marks, key+"="+keyed[key])
		}
	case json.Unmarshal([]byte(reply), &several) == nil:
		for _, item := range several {
			marks = append(marks, cmp.Or(taintIn(item), unquote(item)))
		}
	default:
		marks = strings.FieldsFunc(reply, func(r rune) bool { return r == '\n' || r == '\r' })
	}
	return marks
}

func taintIn(item json.RawMessage) string {
	var taint struct{ Key, Value, Effect string }
	if json.Unmarshal(item, &taint) != nil || taint.Effect == "" {
		return ""
	}
	return taint.Key + "=" + taint.Value + ":" + taint.Effect
}
