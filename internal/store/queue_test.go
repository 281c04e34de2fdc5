package store

import (
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"decort-console/internal/job"
	"decort-console/internal/plan"
)

func openEmpty(t *testing.T) *Store { return reopen(t, filepath.Join(t.TempDir(), "console.db")) }

func queuedJob(id, owner string, resources ...string) *job.Job {
	p := plan.Plan{Resources: resources, Steps: []plan.Step{{}}}
	j := job.New(owner, plan.Request{Kind: "vms", ID: id}, p, p.Consent(nil))
	j.Accept(id, time.Now())
	return j
}

func create(t *testing.T, s *Store, j *job.Job) {
	_, err := s.CreateJob(t.Context(), NewJob{Job: j}, 100)
	noError(t, err)
}

// claimAll claims jobs until none can run, and lists them.
func claimAll(t *testing.T, s *Store, perPerson int) (ids []string) {
	for {
		j, err := s.Claim(t.Context(), time.Now(), "worker", time.Hour, perPerson)
		if errors.Is(err, ErrNotFound) {
			return ids
		}
		noError(t, err)
		ids = append(ids, j.ID)
	}
}

func setState(t *testing.T, s *Store, id string, state job.State) error {
	return s.ChangeJobs(t.Context(), time.Now(), func(tx *Tx) error {
		j, err := tx.Job(id)
		noError(t, err)
		j.State = state
		return tx.Save(j)
	})
}

func expectIDs(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s: %v, want %v", what, got, want)
	}
}

func TestAChangeOfStateThatIsNotInTheTableIsRefused(t *testing.T) {
	s := openEmpty(t)
	create(t, s, queuedJob("a", "anna@sso"))
	if err := setState(t, s, "a", job.Succeeded); !errors.Is(err, job.ErrNoTransition) {
		t.Errorf("a queued job succeeded: %v", err)
	}
	expectIDs(t, "it is still queued", claimAll(t, s, 1), "a")
	noError(t, setState(t, s, "a", job.Succeeded))
	if err := setState(t, s, "a", job.Queued); !errors.Is(err, job.ErrNoTransition) {
		t.Errorf("a job that had succeeded was queued again: %v", err)
	}
}

func TestJobsThatShareAResourceAreClaimedInOrder(t *testing.T) {
	s := openEmpty(t)
	create(t, s, queuedJob("first", "anna@sso", "vms/1"))
	create(t, s, queuedJob("both", "olga@sso", "vms/1", "disks/1"))
	create(t, s, queuedJob("disk", "anna@sso", "disks/1"))
	create(t, s, queuedJob("other", "anna@sso", "vms/2"))
	expectIDs(t, "at first", claimAll(t, s, 32), "first", "other")
	noError(t, setState(t, s, "first", job.Succeeded))
	expectIDs(t, "after the first", claimAll(t, s, 32), "both")
}

func TestAPersonHasOneShareWhateverTheIssuer(t *testing.T) {
	s := openEmpty(t)
	for _, owner := range []string{"анна@sso", "анна@legacy", "анна@http://sso/realms/a", "аннали@sso"} {
		create(t, s, queuedJob(owner, owner))
	}
	expectIDs(t, "claimed", claimAll(t, s, 2), "анна@sso", "анна@legacy", "аннали@sso")
}

func TestAKeyMakesOneJobOfOneRequest(t *testing.T) {
	s := openEmpty(t)
	use := func(id, digest string) (*job.Job, error) {
		return s.CreateJob(t.Context(), NewJob{Job: queuedJob(id, "anna@sso"), Key: "k", RequestDigest: digest}, 100)
	}
	for _, id := range []string{"first", "copy"} {
		j, err := use(id, "stop")
		noError(t, err)
		expectIDs(t, "the key's job", []string{j.ID}, "first")
	}
	if _, err := use("other", "start"); !errors.Is(err, ErrKeyReused) {
		t.Errorf("another request with the key: %v", err)
	}
}
