package decort

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Service is a basic service: groups of like VMs that are managed together. Only cloudapi has them.
type Service struct {
	Object
	Owner
	TechStatus  TechStatus `json:"techStatus"`
	GID         ID         `json:"gid"`
	SSHUser     string     `json:"sshUser"`
	UserManaged bool       `json:"userManaged"`
	// Groups have only their IDs in a list.
	Groups []ServiceGroupSummary `json:"groups"`

	// These come only from a get.
	CPU    int        `json:"cpuTotal,omitempty"`
	RAM    int        `json:"ramTotal,omitempty" unit:"MB"`
	DiskGB int        `json:"diskTotal,omitempty"`
	VMs    ServiceVMs `json:"computes,omitempty"`
	// Cluster is the cluster that owns it, if any. Only ServiceWithCluster sets it.
	Cluster Object `json:"cluster,omitzero"`
}

// A ServiceVM is a VM as its service lists it.
type ServiceVM struct {
	Object
	TechStatus TechStatus `json:"techStatus"`
	GroupID    ID         `json:"compgroupId"`
	GroupName  string     `json:"compgroupName"`
}

// ServiceVMs are some of a service's VMs.
type ServiceVMs []ServiceVM

// Count is how many are in a power state.
func (vms ServiceVMs) Count(state TechStatus) int {
	return len(slices.DeleteFunc(slices.Clone(vms), func(vm ServiceVM) bool { return vm.TechStatus != state }))
}

// All reports whether every one is in a power state.
func (vms ServiceVMs) All(state TechStatus) bool { return vms.Count(state) == len(vms) }

// VMsOf returns the VMs of one group.
func (s Service) VMsOf(group ID) ServiceVMs {
	return slices.DeleteFunc(slices.Clone(s.VMs), func(vm ServiceVM) bool { return vm.GroupID != group })
}

// A ServiceSnapshot is a snapshot of all of a service's VMs. Only a valid one can be rolled back to.
type ServiceSnapshot struct {
	Label string `json:"label"`
	At    Unix   `json:"timestamp"`
	Valid bool   `json:"valid"`
}

// Services lists basic services. Query.State is a TechStatus.
func (c *Client) Services(ctx context.Context, q Query) (Page[Service], error) {
	owner := []Param{opt("accountId", q.AccountID), opt("rgId", q.GroupID)}
	if q.Deleted && q.ID == 0 && q.Name == "" { // listDeleted cannot search
		return list[Service](ctx, c, call("bservice/listDeleted").with(owner...), q)
	}
	return listByPower[Service](ctx, c, call("bservice/list").with(owner...).with(
		opt("by_id", q.ID), opt("name", q.Name), opt("techStatus", q.State), arg("status", Deleted).when(q.Deleted)), q)
}

func onService(method string, id ID) Call {
	return call("bservice/" + method).with(arg("serviceId", id))
}

// Service reads one basic service.
func (c *Client) Service(ctx context.Context, id ID) (Service, error) {
	return get[Service](ctx, c, onService("get", id))
}

// ServiceWithCluster reads a service and, side by side, the cluster that owns it, if any.
// Such a service should be managed through its cluster.
func (c *Client) ServiceWithCluster(ctx context.Context, id ID) (service Service, err error) {
	var cluster Object
	var reads errgroup.Group
	reads.Go(func() (err error) { service, err = c.Service(ctx, id); return })
	reads.Go(func() error {
		rows, err := items[struct {
			Object
			ServiceID ID `json:"bserviceId"`
		}](ctx, c, call("k8s/list").with(arg("basicServiceId", id), arg("includedeleted", true)))
		for _, row := range rows {
			if row.ServiceID == id {
				cluster = row.Object
			}
		}
		if errors.Is(err, ErrForbidden) || errors.Is(err, ErrNoRoute) {
			return nil
		}
		return err
	})
	err = reads.Wait()
	service.Cluster = cluster
	return service, err
}

// ServiceSnapshots lists a service's snapshots.
func (c *Client) ServiceSnapshots(ctx context.Context, id ID) ([]ServiceSnapshot, error) {
	return items[ServiceSnapshot](ctx, c, onService("snapshotList", id))
}

// A NewService is what a blank service is created from. The SSH user and key go to all its VMs.
type NewService struct {
	GroupID               ID
	Name, SSHUser, SSHKey string
}

// CreateService makes a service with no groups, which is not enabled yet.
func CreateService(s NewService) Call {
	return call("bservice/create").
		with(arg("rgId", s.GroupID), arg("name", s.Name), opt("sshUser", s.SSHUser), opt("sshKey", s.SSHKey).secret())
}

// EnableService lets a service be used. It does not start it.
func EnableService(id ID) Call { return onService("enable", id) }

// DisableService stops all of a service's VMs and keeps it from being used.
func DisableService(id ID) Call { return onService("disable", id) }

// StartService starts each group after its parents.
func StartService(id ID) Call { return onService("start", id) }

// StopService stops all of a service's VMs.
func StopService(id ID) Call { return onService("stop", id) }

// RestoreService takes a service out of the recycle bin.
func RestoreService(id ID) Call { return onService("restore", id) }

// DeleteService removes a service with its VMs.
func DeleteService(id ID, permanently bool) Call {
	return onService("delete", id).with(arg("permanently", permanently))
}

// SnapshotService takes a snapshot of all of a service's VMs.
func SnapshotService(id ID, label string) Call {
	return onService("snapshotCreate", id).with(arg("label", label))
}

// DeleteServiceSnapshot removes a snapshot.
func DeleteServiceSnapshot(id ID, label string) Call {
	return onService("snapshotDelete", id).with(arg("label", label))
}

// RollBackService returns all of a service's VMs to a snapshot.
func RollBackService(id ID, label string) Call {
	return onService("snapshotRollback", id).with(arg("label", label))
}

// HasServiceSnapshot reports whether one of the snapshots has the label.
func HasServiceSnapshot(snapshots []ServiceSnapshot, label string) bool {
	return slices.ContainsFunc(snapshots, func(s ServiceSnapshot) bool { return s.Label == label })
}

// Checks and the lookup for services.
var (
	ServiceStatus = statusCheck("service.status", (*Client).Service)
	// ServicePower looks at each VM, since a service's own state does not tell whether all of them share it.
	ServicePower = check("service.power", (*Client).Service, func(s Service, want TechStatus) bool {
		return s.VMs.All(want) && !s.TechStatus.Busy()
	})
	ServiceLacksGroup = check("service.no_group", (*Client).Service, func(s Service, group ID) bool {
		return !HasID(s.Groups, group)
	})
	ServiceLacksVM = check("service.no_vm", (*Client).Service, func(s Service, vm ID) bool {
		return !HasID(s.VMs, vm)
	})
	ServiceHasSnapshot   = check("service.snapshot", (*Client).ServiceSnapshots, HasServiceSnapshot)
	ServiceLacksSnapshot = check("service.no_snapshot", (*Client).ServiceSnapshots,
		func(all []ServiceSnapshot, label string) bool {
			return !HasServiceSnapshot(all, label)
		})

	FindService = lookup("service", (*Client).Services, inGroup, func(s Service) ID { return s.GroupID })
)
