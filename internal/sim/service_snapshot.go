package sim

import (
	"slices"
	"time"
)

func init() {
	read(cloudapi, "bservice/snapshotList", "serviceId!:int", listServiceSnapshots)
	write(cloudapi, "bservice/snapshotCreate", "serviceId!:int label!", onService(snapshotService))
	write(cloudapi, "bservice/snapshotDelete", "serviceId!:int label!", onService(deleteServiceSnapshot))
	write(cloudapi, "bservice/snapshotRollback", "serviceId!:int label!", onService(rollBackService))
}

// A ServiceSnapshot is a snapshot of all the VMs of a service.
type ServiceSnapshot struct {
	Label, GUID string
	At          time.Time
	VMs         []*VM
	Rollbacks   int
}

// valid reports whether the service still has just the VMs that the snapshot has.
func (snapshot *ServiceSnapshot) valid(s *Service) bool {
	return slices.Equal(snapshot.VMs, vmsOfGroups(s.NodeGroups...))
}

func (s *Service) snapshot(label string) (*ServiceSnapshot, error) {
	for _, snapshot := range s.Snapshots {
		if snapshot.Label == label {
			return snapshot, nil
		}
	}
	return nil, notFound("Could not find snapshot with label %s", label)
}

func listServiceSnapshots(c *call) (any, error) {
	s, err := c.service(RightRead)
	if err != nil {
		return nil, err
	}
	return s.snapshotsWire(), nil
}

func snapshotService(c *call, s *Service) error {
	if _, err := s.snapshot(c.str("label")); err == nil {
		return conflict("Snapshot with label %s already exists", c.str("label"))
	}
	s.Snapshots = append(s.Snapshots,
		&ServiceSnapshot{Label: c.str("label"), GUID: c.newGUID(), At: c.now, VMs: vmsOfGroups(s.NodeGroups...)})
	return nil
}

func deleteServiceSnapshot(c *call, s *Service) error {
	snapshot, err := s.snapshot(c.str("label"))
	s.Snapshots = slices.DeleteFunc(s.Snapshots, func(other *ServiceSnapshot) bool { return other == snapshot })
	return err
}

// rollBackService needs every VM stopped, as for a single one.
func rollBackService(c *call, s *Service) error {
	snapshot, err := s.snapshot(c.str("label"))
	if err != nil {
		return err
	}
	if !snapshot.valid(s) {
		return conflict("Snapshot %s is not valid", snapshot.Label)
	}
	for _, vm := range snapshot.VMs {
		if err := vm.checkOff("be rolled back"); err != nil {
			return err
		}
	}
	snapshot.Rollbacks++
	return nil
}
