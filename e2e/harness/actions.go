package harness

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/internal/sim"
)

// An ActionCase is one action, asked for through the JSON API in each mode: by the tenant, and by the admin.
type ActionCase struct {
	Name string
	// Do is "kind/resource's name/action", or "kind/new/action" for a create.
	Do string
	// Input is JSON. InputFrom gives it instead, where it needs IDs.
	Input     string
	InputFrom func(*sim.Cloud) string
	// Only limits the case to one mode.
	Only string
	// Version limits it to one release. Without it, it runs on 4.2 and on 4.6.
	Version sim.Version
	// Arrange changes the cloud beforehand, and First lists actions to run beforehand.
	Arrange func(*sim.Cloud)
	First   []ActionCase
	Faults  []sim.Fault

	// Writes, if given, is every write that the action sends, in order.
	Writes []string
	// Then asserts the cloud's state after the job. Unless the job is to fail, it must be false before it.
	Then func(testing.TB, *sim.Cloud)
	// Fails is part of the error of a job that is to fail.
	Fails string
	// Refused is part of the refusal, such as "ram: Use", of a request that is to make no job and send nothing.
	Refused string
}

func (s Session) inputOf(c ActionCase) string {
	if c.InputFrom != nil {
		return Peek(s.World, c.InputFrom)
	}
	return cmp.Or(c.Input, "{}")
}

// RunActions runs each case in its own world, once for each mode and version.
func RunActions(t *testing.T, cases []ActionCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(cmp.Or(c.Name, strings.ReplaceAll(c.Do, "/", " ")), func(t *testing.T) {
			t.Parallel()
			if c.Then == nil && c.Refused == "" {
				t.Fatal("the case asserts nothing about the cloud")
			}
			for _, version := range c.versions() {
				t.Run(string(version), func(t *testing.T) {
					t.Parallel()
					InModes(t, c.Only, c.Run, WithVersion(version))
				})
			}
		})
	}
}

func (c ActionCase) versions() []sim.Version {
	if c.Version != "" {
		return []sim.Version{c.Version}
	}
	return []sim.Version{sim.V42, sim.V46}
}

// Run runs the case in a session that the test has prepared itself.
func (c ActionCase) Run(t *testing.T, s Session) {
	s.Person = s.HeldToContract()
	if c.Arrange != nil {
		s.Sim.With(c.Arrange)
	}
	for _, before := range c.First {
		s.Run("/api/v1"+s.Path(before.Do), s.inputOf(before))
	}
	path, input, earlier := s.Path(c.Do), s.inputOf(c), len(s.Writes())
	page := s.Get(path).Expect(http.StatusOK)
	expect.Lacks(t, "the form", page.Body, SecretMark)
	expect.Equal(t, "fields that the OpenAPI document lacks", s.contract.Lacking(path, page.fieldNames()), nil)
	for _, fault := range c.Faults {
		s.Sim.Inject(fault)
	}

	if c.Refused != "" {
		r := s.Post("/api/v1"+path, input)
		if r.Status != http.StatusUnprocessableEntity && r.Status != http.StatusConflict {
			t.Fatalf("status %d, want a refusal: %s", r.Status, r.Body)
		}
		expect.Contains(t, "the refusal", Decode[Problem](r).Detail, c.Refused)
		expect.Equal(t, "writes", s.Writes()[earlier:], nil)
		return
	}
	if c.Fails == "" && s.holds(c.Then) {
		t.Fatal("then is true before the action, so the case would pass if the action did nothing")
	}
	id := s.Submit("/api/v1"+path, input).ID
	if c.Fails == "" {
		s.Await(id, "succeeded")
	} else {
		expect.Contains(t, "the job's error", fmt.Sprint(s.Await(id, "failed").Error), c.Fails)
	}
	expect.Lacks(t, "the job's page", s.Get("/jobs/"+id).Expect(http.StatusOK).Body, SecretMark)
	if c.Writes != nil {
		expect.Equal(t, "writes", s.Writes()[earlier:], c.Writes)
	}
	s.Sim.With(func(cloud *sim.Cloud) { c.Then(t, cloud) })
	s.KeptToItsAPIGroup()
}

// holds reports whether assertions about the cloud pass, and does not fail the test if they do not.
func (w *World) holds(assert func(testing.TB, *sim.Cloud)) (passed bool) {
	// They stop by a panic: the trial's own, or a nil dereference of what the action has yet to make.
	defer func() { passed = recover() == nil }()
	w.Sim.With(func(cloud *sim.Cloud) { assert(trial{w.T}, cloud) })
	return true
}

// A trial is a test that panics at its first failure instead of recording it.
type trial struct{ testing.TB }

func (trial) FailNow() { panic("an assertion failed") }

func (t trial) Fail() { t.FailNow() }

func (t trial) Error(...any) { t.FailNow() }

func (t trial) Errorf(string, ...any) { t.FailNow() }

func (t trial) Fatal(...any) { t.FailNow() }

func (t trial) Fatalf(string, ...any) { t.FailNow() }

// KeptToItsAPIGroup allows only the admin probe in user mode, and the version's in admin mode.
func (s Session) KeptToItsAPIGroup() {
	foreign := map[string]string{"user": "cloudbroker/", "admin": "cloudapi/"}[s.Mode]
	// Cloudbroker has no list of storage policies or of sizes.
	probes := []string{"cloudbroker/user/list", "cloudapi/storage_policy/list", "cloudapi/sizes/list"}
	if slices.ContainsFunc(s.Sim.Calls("storage_policy/list"),
		func(c sim.Call) bool { return c.Status == http.StatusForbidden }) {
		probes = append(probes, "cloudapi/account/list")
	}
	for _, call := range s.Sim.Calls("") {
		if strings.HasPrefix(call.Path, foreign) && !slices.Contains(probes, call.Path) {
			s.World.T.Errorf("%s mode called %s", s.Mode, call.Path)
		}
	}
}
