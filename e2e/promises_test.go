package e2e

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/app"
	"decort-console/internal/sim"
)

// Each of the five promises has one property here, which fails if the mechanism that keeps it is taken out.
// A case draws before it has a job under way: a draw can end the case, and that job would meet the next one's cloud.

var webVMs = []string{"web-01", "web-02", "web-03"}

// someOf draws at least one of the items, in any order.
func someOf(t *rapid.T, label string, items []string) []string {
	return rapid.SliceOfNDistinct(rapid.SampledFrom(items), 1, len(items), rapid.ID).Draw(t, label)
}

func keyOf[T any](t *rapid.T, label string, table map[string]T) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(table))).Draw(t, label)
}

// soonForJobs is a time that skipping laterBy reaches, however far the clock of jobs has been moved already.
func soonForJobs(w *harness.World) time.Time { return w.Config.Now().UTC().Add(laterBy) }

const laterBy = 3 * time.Minute

// Mechanism: a field that comes back as it was seen is not part of the request (form.Seen).
func TestPromiseOnlyWhatWasAsked(t *testing.T) {
	w, newCloud := harness.NewWorldOfClouds(t)
	fields := map[string]struct {
		mine, theirs string
		read         func(sim.VM) any
	}{
		"name":        {"mine", "theirs", func(vm sim.VM) any { return vm.Name }},
		"description": {"mine", "theirs", func(vm sim.VM) any { return vm.Description }},
		"cpu":         {"5", "7", func(vm sim.VM) any { return vm.CPU }},
		"ram":         {"6144", "8192", func(vm sim.VM) any { return vm.RAM }},
		"boot_disk":   {"200", "100", func(vm sim.VM) any { return vm.Disks[0].Size }},
	}
	names := slices.Sorted(maps.Keys(fields))
	rapid.Check(t, func(rt *rapid.T) {
		newCloud()
		id := w.VM(rapid.SampledFrom(webVMs).Draw(rt, "VM")).ID
		values := func() map[string]string {
			vm, all := harness.Peek(w, func(c *sim.Cloud) sim.VM { return *c.VMs.Get(id) }), map[string]string{}
			for name, field := range fields {
				all[name] = fmt.Sprint(field.read(vm))
			}
			return all
		}
		anna, edit, want := w.As(sim.Tenant), fmt.Sprintf("/user/vms/%d/edit", id), values()
		open := anna.Get(edit)
		theirs, mine := url.Values{}, url.Values{}
		for _, name := range someOf(rt, "their fields", names) {
			theirs.Set(name, fields[name].theirs)
			want[name] = fields[name].theirs
		}
		for _, name := range someOf(rt, "my fields", names) {
			mine.Set(name, fields[name].mine)
			want[name] = fields[name].mine
		}
		if rapid.Bool().Draw(rt, "for later") {
			at := soonForJobs(w).Format("2006-01-02T15:04")
			maps.Copy(mine, url.Values{"_later": {"true"}, "_run_at": {at}, "_time_zone": {"UTC"}})
		}

		anna.Await(anna.Get(edit).Send(theirs), "succeeded")
		submitted := open.Send(mine)
		w.Skip(laterBy)
		anna.AwaitPast(submitted, "succeeded")
		if got := values(); !maps.Equal(got, want) {
			rt.Errorf("the VM has %v, want %v", got, want)
		}
	})
}

// A preview is what a dry run shows.
type preview struct {
	Subject  string
	Downtime bool
	Affected []struct{ Name string }
	Steps    []struct {
		Changes []struct{ Label, Before string }
	}
}

// shows reports whether the preview tells of a loss.
func (p preview) shows(l loss) bool {
	switch l.what {
	case "existence":
		return l.name == p.Subject || slices.Contains(p.Affected, struct{ Name string }{l.name})
	case "uptime":
		return p.Downtime
	}
	for _, step := range p.Steps {
		if slices.Contains(step.Changes, struct{ Label, Before string }{l.what, l.value}) {
			return true
		}
	}
	return false
}

// A loss is something that a VM or a disk has, and that a job can take away or replace.
type loss struct{ name, what, value string }

func whatCanBeLost(c *sim.Cloud) (all []loss) {
	for _, vm := range c.VMs.Where(func(vm *sim.VM) bool { return vm.Status == "ENABLED" }) {
		all = append(all, loss{vm.Name, "existence", ""}, loss{vm.Name, "vCPUs", fmt.Sprint(vm.CPU)},
			loss{vm.Name, "Memory", fmt.Sprint(vm.RAM/1024, " GB")})
		if vm.TechStatus == "STARTED" {
			all = append(all, loss{vm.Name, "uptime", fmt.Sprint(vm.Boots)})
		}
		if value, has := vm.Tags["v"]; has {
			all = append(all, loss{vm.Name, "Value", value})
		}
	}
	for _, disk := range c.Disks.Where(func(d *sim.Disk) bool { return d.Name == "spare-data" }) {
		if disk.Deleted.At.IsZero() {
			all = append(all, loss{disk.Name, "existence", ""})
		}
	}
	return all
}

// Mechanism: a job is planned again at its turn, and runs only within its plan.Consent.
func TestPromiseOnlyWhatWasShown(t *testing.T) {
	w, newCloud := harness.NewWorldOfClouds(t)
	const vm = "vms/batch-01/"
	requests := [][2]string{
		{vm + "resize", `"cpu": 1`},
		{vm + "resize", `"ram": "24 GB"`},
		{vm + "tag", `"tags": "v=mine"`},
		{vm + "delete", `"delete_disks": true`},
		{"resource-groups/Бухгалтерия/delete", fmt.Sprintf(destroyWithContents, "Бухгалтерия")[1:]},
	}
	meanwhile := map[string][2]string{
		"more memory": {vm + "resize", `{"ram": "20 GB"}`},
		"a start":     {vm + "start", `{}`},
		"a tag":       {vm + "tag", `{"tags": "v=theirs"}`},
		"a disk":      {vm + "attach-disk", `{"disk": "spare-data"}`},
		"a new VM":    {"vms/new/create", newVMIn("Бухгалтерия", "newcomer")},
	}
	ends := map[string]int{}
	try := func(rt *rapid.T, target, input string) {
		newCloud()
		others := someOf(rt, "meanwhile", slices.Sorted(maps.Keys(meanwhile)))
		s := w.Session(w.As(sim.Tenant), "user")
		target = "/api/v1" + s.Path(target)
		body := fmt.Sprintf(`{"run_at": %q, %s}`, soonForJobs(w).Format(time.RFC3339), input)
		shown := harness.Decode[preview](s.Post(target+"?dry_run=true", body).Expect(http.StatusOK))
		scheduled := s.Submit(target, body)
		for _, name := range others {
			s.Run("/api/v1"+s.Path(meanwhile[name][0]), meanwhile[name][1])
		}
		before, writes := harness.Peek(w, whatCanBeLost), len(w.Writes())
		w.Skip(laterBy)
		expect.Eventually(t, "the job's time", func() bool { return s.Job(scheduled.ID).State != "scheduled" })
		j := s.Settled(scheduled.ID)
		ends[j.State]++

		after := harness.Peek(w, whatCanBeLost)
		for _, l := range before {
			gone := !slices.Contains(after, loss{l.name, "existence", ""})
			if !slices.Contains(after, l) && (!gone || l.what == "existence") && !shown.shows(l) {
				rt.Errorf("%s %s took away %v, and had shown %+v", target, input, l, shown)
			}
		}
		if sent := w.Writes()[writes:]; j.State != "succeeded" && (len(sent) > 0 || j.FormURL == "") {
			rt.Errorf("a job that was refused must send nothing and lead to its form: %v, %+v", sent, j)
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		for _, request := range requests {
			if rapid.Bool().Draw(rt, request[0]+" "+request[1]) {
				try(rt, request[0], request[1])
			}
		}
	})
	expect.Equal(t, fmt.Sprint("some jobs ran and some were refused: ", ends), ends["succeeded"] > 0 &&
		ends["failed"] > 0, true)
}

// Mechanism: a child takes its place on its resource when its parent is accepted (Job.InLine).
func TestPromiseInTheOrderAccepted(t *testing.T) {
	w, newCloud := harness.NewWorldOfClouds(t)
	rapid.Check(t, func(rt *rapid.T) {
		newCloud()
		anna, want := w.As(sim.Tenant), map[string][]string{}
		var requests [][2]string
		for i := range rapid.IntRange(3, 6).Draw(rt, "jobs") {
			label, names := fmt.Sprint("job-", i), someOf(rt, "VMs", webVMs)
			target, body := w.VMPath(names[0]), fmt.Sprintf(`{"label": %q}`, label)
			if len(names) > 1 {
				atOnce := rapid.IntRange(1, 2).Draw(rt, "at once")
				target = "/vms/bulk"
				body = fmt.Sprintf(`{"label": %q, "ids": %s, "at_once": %d}`, label, w.VMIDs(names...), atOnce)
			}
			requests = append(requests, [2]string{userAPI + target + "/snapshot", body})
			for _, name := range names {
				id := fmt.Sprint(w.VM(name).ID)
				want[id] = append(want[id], label)
			}
		}
		release := w.Hold("compute/snapshotCreate", false) // so that all are accepted before the first has ended
		var jobs []harness.Job
		for _, request := range requests {
			jobs = append(jobs, anna.Submit(request[0], request[1]))
		}
		release()
		for _, j := range jobs {
			anna.Await(j.ID, "succeeded")
		}
		got := map[string][]string{}
		for _, call := range w.Sim.Writes() {
			id := call.Params.Get("computeId")
			got[id] = append(got[id], call.Params.Get("label"))
		}
		if !maps.EqualFunc(got, want, slices.Equal) {
			rt.Errorf("the snapshots of each VM came as %v, want %v", got, want)
		}
	})
}

// strayReplies are what a gateway may answer in the controller's place. Only the 429 says that nothing was done.
var strayReplies = []harness.GatewayReply{
	{Status: http.StatusOK, Body: "Service under maintenance"},
	{Status: http.StatusOK, Body: `{"error":"x"}`},
	{Status: http.StatusOK},
	{Status: http.StatusNotFound, Body: "404 page not found"},
	{Status: http.StatusBadGateway, Body: harness.BadGatewayPage},
	{Status: http.StatusTooManyRequests, Body: "Too Many Requests"},
}

// Mechanism: a reply counts only if it has the endpoint's own form (the reading of replies in package decort).
func TestPromiseOnlyWhatIsKnown(t *testing.T) {
	shortProof := harness.WithConfig(func(c *app.Config) { c.Timing.Proof = 50 * time.Millisecond })
	w, newCloud := harness.NewWorldOfClouds(t, harness.BehindGateway, shortProof)
	requests := []struct{ method, path, input string }{
		{"compute/reboot", "vms/web-01/reboot", `{}`},
		{"compute/reset", "vms/web-01/reset", `{}`},
		{"compute/update", "vms/web-02/rename", `{"name": "shop-02"}`},
		{"compute/tagAdd", "vms/web-03/tag", `{"tags": "role=db"}`},
		{"compute/snapshotRollback", "vms/db-01/rollback", `{"label": "weekly", "confirm": "db-01"}`},
		{"kvmx86/create", "vms/new/create", newVMIn("production", "app-01")},
	}
	rapid.Check(t, func(rt *rapid.T) {
		newCloud()
		s := w.Session(w.As(sim.Tenant), "user")
		for _, request := range requests {
			stray := rapid.SampledFrom(strayReplies).Draw(rt, "reply to "+request.method)
			throttled := stray.Status == http.StatusTooManyRequests
			stray.Path, stray.Times = request.method, 1
			stray.AfterEffect = !throttled && rapid.Bool().Draw(rt, "after its effect")
			rule := w.Gateway.Answer(stray)
			j := s.Settled(s.Submit("/api/v1"+s.Path(request.path), request.input).ID)

			var allowed []string
			switch effects := len(w.Sim.Calls(request.method)); {
			case throttled && effects == 1:
				allowed = []string{"succeeded"}
			case stray.AfterEffect && effects == 1:
				allowed = []string{"succeeded", "needs_attention"}
			case !throttled && effects == 0:
				allowed = []string{"needs_attention"}
			}
			if j.State == "needs_attention" {
				s.Decide(j.ID, "give-up") // which frees its VM
				s.Settled(j.ID)
			}
			if rule.Answered() != 1 || !slices.Contains(allowed, j.State) {
				rt.Errorf("after %+v the job was %s, with the writes %v", stray, j.State, w.Writes())
			}
		}
	})
}

// Mechanism: every wait of a worker looks for a cancel (Limits.CancelEndsWait).
func TestPromiseNeverStuck(t *testing.T) {
	w, newCloud := harness.NewWorldOfClouds(t, harness.BehindGateway)
	vm, several := w.VMPath("web-01"), `{"ids": `+w.VMIDs(webVMs...)+`, "at_once": 1}`
	// Each of these waits for ever, with its first step in the state given.
	waits := map[string]struct{ path, input, step, throttled string }{
		"a shutdown that is ignored": {path: vm + "/stop", input: `{}`, step: "waiting"},
		"such a shutdown on the way": {path: vm + "/resize", input: `{"cpu": 1}`, step: "waiting"},
		"such a shutdown in a batch": {path: "/vms/bulk/stop", input: several, step: "waiting"},
		"a task that never ends":     {path: "/clusters", input: newCluster("edge", ""), step: "waiting"},
		"a gateway that stays busy":  {path: vm + "/reboot", input: `{}`, step: "pending", throttled: "compute/reboot"},
	}
	rapid.Check(t, func(rt *rapid.T) {
		newCloud()
		w.Sim.With(func(c *sim.Cloud) { c.VM("web-01").IgnoresShutdown = true })
		w.Sim.StallTasks()
		s, wait := w.Session(w.As(sim.Tenant), "user"), waits[keyOf(rt, "wait", waits)]
		controllerDown := rapid.Bool().Draw(rt, "the controller is down")
		if wait.throttled != "" {
			defer w.Gateway.Answer(harness.TooManyRequests(wait.throttled, 0, "600")).Remove()
		}
		stuck := s.Submit(userAPI+wait.path, wait.input)
		waiter := stuck
		if children := s.Children(stuck.ID); len(children) > 0 {
			waiter = children[0]
		}
		expect.Eventually(t, "the wait", func() bool {
			first := s.Job(waiter.ID).Steps[0]
			return first.State == wait.step && (wait.throttled == "" || first.Note != "")
		})
		next := s.Submit(userAPI+vm+"/power-off", "{}")

		outage := w.Gateway.Down()
		if !controllerDown {
			outage.Remove()
		}
		s.Decide(stuck.ID, "cancel")
		w.Skip(time.Minute)
		expect.Eventually(t, "the cancel to end the wait", func() bool {
			return !slices.Contains([]string{"waiting", "pending"}, s.Job(waiter.ID).Steps[0].State)
		})
		outage.Remove()
		s.Await(stuck.ID, "cancelled")
		s.Await(next.ID, "succeeded")
	})
}
