package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

// An actionCase is one action, asked for through the JSON API in each mode: by the tenant, and by the admin.
type actionCase struct {
	name string
	// do is "kind/resource's name/action", or "kind/new/action" for a create.
	do string
	// input is JSON. inputFrom gives it instead, where it needs IDs.
	input     string
	inputFrom func(*sim.Cloud) string
	// only limits the case to one mode.
	only    string
	version sim.Version
	// arrange changes the cloud beforehand, and first lists actions to run beforehand.
	arrange func(*sim.Cloud)
	first   []actionCase
	faults  []sim.Fault

	// writes, if given, is every write that the action sends, in order.
	writes []string
	// then asserts the cloud's state after the job. Unless the job is to fail, it must be false before it.
	then func(testing.TB, *sim.Cloud)
	// fails is part of the error of a job that is to fail.
	fails string
	// refused is part of the refusal, such as "ram: Use", of a request that is to make no job and send nothing.
	refused string
}

// A session is one person in one mode.
type session struct {
	*world
	*person
	mode string
}

var modeUsers = map[string]string{"user": sim.Tenant, "admin": sim.Admin}

// inModes runs a test as the tenant in user mode and as the admin in admin mode, or in just one.
func inModes(t *testing.T, only string, test func(t *testing.T, s session), options ...option) {
	for mode, login := range modeUsers {
		if only == "" || only == mode {
			t.Run(mode, func(t *testing.T) {
				w := newWorld(t, options...)
				test(t, session{w, w.as(login), mode})
			})
		}
	}
}

// path turns "vms/web-01/stop" into "/user/vms/101/stop", and "vms/web-01" into that VM's page.
func (s session) path(named string) string {
	t := s.world.t
	t.Helper()
	kind, rest, _ := strings.Cut(named, "/")
	name, action, _ := strings.Cut(rest, "/")
	base := "/" + s.mode + "/" + kind
	if name == "new" {
		return strings.TrimSuffix(base+"/new/"+action, "/")
	}
	for _, state := range []string{"", "&state=deleted", "&state=disabled"} {
		if r := s.get("/api/v1" + base + "?q=" + url.QueryEscape(name) + state); r.status == http.StatusOK {
			items := decode[listOf[item]](r).Items
			if i := slices.IndexFunc(items, func(i item) bool { return i.Name == name }); i >= 0 {
				return strings.TrimSuffix(base+"/"+url.PathEscape(items[i].key())+"/"+action, "/")
			}
		}
	}
	t.Fatalf("%s has no %q", base, name)
	return ""
}

func (s session) inputOf(c actionCase) string {
	if c.inputFrom != nil {
		return peek(s.world, c.inputFrom)
	}
	return cmp.Or(c.input, "{}")
}

func runActions(t *testing.T, cases []actionCase) {
	t.Parallel()
	for _, c := range cases {
		t.Run(cmp.Or(c.name, strings.ReplaceAll(c.do, "/", " ")), func(t *testing.T) {
			t.Parallel()
			if c.then == nil && c.refused == "" {
				t.Fatal("the case asserts nothing about the cloud")
			}
			inModes(t, c.only, c.run, version(c.version))
		})
	}
}

func (c actionCase) run(t *testing.T, s session) {
	if c.arrange != nil {
		s.sim.With(c.arrange)
	}
	for _, before := range c.first {
		s.run("/api/v1"+s.path(before.do), s.inputOf(before))
	}
	path, input, earlier := s.path(c.do), s.inputOf(c), len(s.writes())
	lacks(t, "the form", s.get(path).expect(http.StatusOK).body, secretMark)
	for _, fault := range c.faults {
		s.sim.Inject(fault)
	}

	if c.refused != "" {
		r := s.post("/api/v1"+path, input)
		if r.status != http.StatusUnprocessableEntity && r.status != http.StatusConflict {
			t.Fatalf("status %d, want a refusal: %s", r.status, r.body)
		}
		contains(t, "the refusal", decode[problem](r).Detail, c.refused)
		equal(t, "writes", s.writes()[earlier:], nil)
		return
	}
	if c.fails == "" && s.holds(c.then) {
		t.Fatal("then is true before the action, so the case would pass if the action did nothing")
	}
	id := s.submit("/api/v1"+path, input).ID
	if c.fails == "" {
		s.await(id, "succeeded")
	} else {
		contains(t, "the job's error", fmt.Sprint(s.await(id, "failed").Error), c.fails)
	}
	lacks(t, "the job's page", s.get("/jobs/"+id).expect(http.StatusOK).body, secretMark)
	if c.writes != nil {
		equal(t, "writes", s.writes()[earlier:], c.writes)
	}
	s.sim.With(func(cloud *sim.Cloud) { c.then(t, cloud) })
	s.keptToItsAPIGroup()
}

// holds reports whether assertions about the cloud pass, and does not fail the test if they do not.
func (w *world) holds(assert func(testing.TB, *sim.Cloud)) (passed bool) {
	// They stop by a panic: the trial's own, or a nil dereference of what the action has yet to make.
	defer func() { passed = recover() == nil }()
	w.sim.With(func(cloud *sim.Cloud) { assert(trial{w.t}, cloud) })
	return true
}

// A trial is a test that panics at its first failure instead of recording it.
type trial struct{ testing.TB }

func (trial) FailNow()                { panic("an assertion failed") }
func (t trial) Fail()                 { t.FailNow() }
func (t trial) Error(...any)          { t.FailNow() }
func (t trial) Errorf(string, ...any) { t.FailNow() }
func (t trial) Fatal(...any)          { t.FailNow() }
func (t trial) Fatalf(string, ...any) { t.FailNow() }

// keptToItsAPIGroup allows only the admin probe in user mode, and storage policies in admin mode.
func (s session) keptToItsAPIGroup() {
	foreign := map[string]string{"user": "cloudbroker/", "admin": "cloudapi/"}[s.mode]
	for _, call := range s.sim.Calls("") {
		if strings.HasPrefix(call.Path, foreign) && call.Path != "cloudbroker/user/list" && call.Path != "cloudapi/storage_policy/list" {
			s.world.t.Errorf("%s mode called %s", s.mode, call.Path)
		}
	}
}

// refusal makes the controller refuse a method once.
func refusal(method string) sim.Fault {
	return sim.Fault{Path: method, Times: 1, Status: http.StatusConflict, Body: `"not today"`}
}
