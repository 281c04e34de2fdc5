package submit

import (
	"errors"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"testing"
	"time"

	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/sim"
	"decort-console/internal/store"
)

// A fixture is the service with a database and a simulated cloud. No engine runs, so jobs stay as they were stored.
type fixture struct {
	*Service
	t     *testing.T
	cloud *sim.Sim
	anna  Actor
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	cloud, err := sim.New(sim.Config{})
	noError(t, err)
	controller := httptest.NewServer(cloud)
	t.Cleanup(controller.Close)
	db, err := store.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "console.db"), "a key")
	noError(t, err)
	t.Cleanup(func() { noError(t, db.Close()) })
	service := &Service{
		Store: db, Controller: decort.NewController(decort.Config{URL: controller.URL, ReadTimeout: time.Minute}),
		Kinds: catalog.Kinds, Announce: func(*job.Job) {}, MaxUnfinished: 10, Now: time.Now,
	}
	anna := Actor{Actor: store.Actor{User: "anna@decs3o"}, Tokens: decort.Token{Secret: cloud.Token(sim.Tenant)}}
	return fixture{service, t, cloud, anna}
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// onWeb01 asks for an action on the VM web-01, with input such as "cpu=4".
func onWeb01(action, input string) Request {
	values, _ := url.ParseQuery(input) // the tests' own
	return Request{Request: plan.Request{Mode: decort.User, Kind: "vms", ID: "101", Action: action, Input: values}}
}

func (f fixture) submit(request Request) (*job.Job, *Preview, error) {
	return f.Submit(f.t.Context(), f.anna, request)
}

func TestAPersonsPlanIsAcceptedOnlyAsItWasShown(t *testing.T) {
	f := newFixture(t)
	request := onWeb01("resize", "cpu=1")
	request.MustBeShown = true
	_, shown, err := f.submit(request)
	if !errors.Is(err, ErrNotShown) {
		t.Fatalf("a plan with downtime that was not shown: %v", err)
	}
	request.Shown = shown.Plan.Digest()
	f.cloud.With(func(c *sim.Cloud) { c.VM("web-01").CPU = 8 })
	_, shown, err = f.submit(request)
	if !errors.Is(err, ErrOutdated) {
		t.Fatalf("a plan that has changed: %v", err)
	}
	request.Shown = shown.Plan.Digest()
	_, _, err = f.submit(request)
	noError(t, err)
}

func TestWhatCannotBeUndoneNeedsItsName(t *testing.T) {
	f := newFixture(t)
	request := onWeb01("delete", "permanently=true")
	_, _, err := f.submit(request)
	if fault, _ := errors.AsType[form.Fault](err); fault.Field != "confirm" {
		t.Fatalf("with no name: %v", err)
	}
	request.TypedName = "web-01"
	_, _, err = f.submit(request)
	noError(t, err)
}

func TestAJobStoresWhatWasAskedAndWhatComesBeforeIt(t *testing.T) {
	f := newFixture(t)
	first, _, err := f.submit(onWeb01("resize", "ram=6144"))
	noError(t, err)
	second, preview, err := f.submit(onWeb01("resize", "ram=8192"))
	noError(t, err)
	if len(preview.Ahead) != 1 || preview.Ahead[0].ID != first.ID {
		t.Errorf("jobs ahead: %v", preview.Ahead)
	}
	stored, err := f.Store.Job(t.Context(), second.ID)
	noError(t, err)
	if input := stored.Work.Request.Input; len(input) != 1 || !input.Has("ram") {
		t.Errorf("the stored input: %v", input)
	}
	if expected := stored.Work.Consent.Expected; len(expected) != 1 || expected[0].After.Error() != "6 GB" {
		t.Errorf("the changes that it expects: %v", expected)
	}
}

func TestNothingToChangeIsRefusedUnlessAJobIsAhead(t *testing.T) {
	f := newFixture(t)
	asItIs := onWeb01("rename", "name=web-01")
	if _, _, err := f.submit(asItIs); !errors.Is(err, ErrInvalid) {
		t.Fatalf("with no job ahead: %v", err)
	}
	_, _, err := f.submit(onWeb01("rename", "name=shop-01"))
	noError(t, err)
	_, _, err = f.submit(asItIs)
	noError(t, err)
}
