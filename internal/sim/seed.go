package sim

import (
	"net/http"
	"time"
)

const day = 24 * time.Hour

// A seeder fills a new cloud through the same primitives as the handlers, acting as one user after another.
type seeder struct {
	call
	born time.Time
}

// seed fills the cloud, with at least that many VMs.
func (cloud *Cloud) seed(vms int) {
	// Each kind has its own range of IDs, so that a client that mixes up two kinds finds nothing.
	for i, lastID := range cloud.lastIDs() {
		*lastID = 100 * (i + 1)
	}
	cloud.reseed(1)
	s := &seeder{call: call{Cloud: cloud}, born: cloud.now}
	s.seedUsers()
	s.seedGrids()
	s.seedAccounts()
	s.seedImages()
	s.seedSizes()
	s.seedExtnets()
	s.seedGroups()
	s.seedVMs()
	s.seedClusters()
	s.seedGridSettings()
	s.seedBalancers()
	s.seedMoreClusters()
	s.seedVinsParts()
	s.seedExtnetParts()
	s.seedRestrictedExtnets()
	s.seedNodes()
	s.seedSEPs()
	s.seedStorage()
	s.seedStalledTask()
	s.seedForwards()
	s.seedDirectNets()
	s.seedDevices()
	s.seedFloatingIPs()
	s.seedVMSettings()
	s.seedService()
	s.padVMs(vms)

	// What is made from here on must not depend on how much was seeded, or an older journal would not replay.
	for i, lastID := range cloud.lastIDs() {
		*lastID = 1000 * (i + 5)
	}
	cloud.reseed(s.born.UnixNano())
	cloud.now = s.born
}

// act makes what follows the doing of a user, about so many days ago.
func (s *seeder) act(user *User, daysAgo int) {
	s.user, s.named = user, nil
	s.now = s.born.Add(-time.Duration(daysAgo)*day - time.Duration(s.random.Int64N(int64(8*time.Hour))))
}

// did audits what was made since act, and the other objects given, as one call of cloudapi.
func (s *seeder) did(method string, others ...*Record) {
	s.path, s.named = "cloudapi/"+method, append(s.named, others...)
	s.audit(http.StatusOK)
}

func (s *seeder) described(name, status, description string) Record {
	r := s.newRecord(name, status)
	r.Description = description
	return r
}

// must is for the seed alone, in which a refusal is a mistake in the seed.
func must[T any](value T, err error) T {
	if err != nil {
		panic("sim: the seed is wrong: " + err.Error())
	}
	return value
}
