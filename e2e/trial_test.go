package e2e

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
	"decort-console/internal/trial"
)

// A trialCloud is a simulator with no console, for the real command to run a trial on.
type trialCloud struct {
	*harness.World
	login string
	// before is the cloud's inventory when the trial began.
	before []string
}

func newTrialCloud(t *testing.T, config sim.Config) *trialCloud {
	t.Parallel()
	w := &harness.World{T: t, Sim: harness.StartSim(t, config)}
	w.Controller = httptest.NewServer(w.Sim)
	t.Cleanup(w.Controller.Close)
	return &trialCloud{World: w, login: sim.Tenant}
}

// inventory has a line for each object that is not destroyed. Any write that names one adds to its audits.
func (c *trialCloud) inventory() (lines []string) {
	c.Sim.With(func(cloud *sim.Cloud) {
		lines = slices.Concat(
			inventoryOf("group", cloud.Groups.All(), func(o *sim.Group) sim.Record { return o.Record }),
			inventoryOf("network", cloud.Vins.All(), func(o *sim.Vins) sim.Record { return o.Record }),
			inventoryOf("vm", cloud.VMs.All(), func(o *sim.VM) sim.Record { return o.Record }),
			inventoryOf("disk", cloud.Disks.All(), func(o *sim.Disk) sim.Record { return o.Record }),
			inventoryOf("balancer", cloud.Balancers.All(), func(o *sim.Balancer) sim.Record { return o.Record }),
			inventoryOf("cluster", cloud.Clusters.All(), func(o *sim.Cluster) sim.Record { return o.Record }),
			inventoryOf("service", cloud.Services.All(), func(o *sim.Service) sim.Record { return o.Record }))
	})
	return lines
}

func inventoryOf[T any](kind string, rows []*T, record func(*T) sim.Record) (lines []string) {
	for _, row := range rows {
		r := record(row)
		changes := slices.DeleteFunc(slices.Clone(r.Audits), func(a sim.Audit) bool {
			return a.Read || strings.Contains(a.Path, "/create") // which names a group and does not change it
		})
		if r.Status != "DESTROYED" {
			lines = append(lines, fmt.Sprintf("%s %s: %d %s, %d changes", kind, r.Name, r.ID, r.Status, len(changes)))
		}
	}
	return lines
}

var trialName = regexp.MustCompile(`trial-[a-z2-7]{8}`)

// expectLeft fails unless the cloud is as it was but for those objects, in whose names "trial" stands for the trial's.
func (c *trialCloud) expectLeft(want ...string) {
	c.T.Helper()
	var old, added []string
	for _, line := range c.inventory() {
		if slices.Contains(c.before, line) {
			old = append(old, line)
		} else {
			name, _, _ := strings.Cut(line, ":")
			added = append(added, trialName.ReplaceAllString(name, "trial"))
		}
	}
	expect.Equal(c.T, "what was there before", old, c.before)
	expect.Equal(c.T, "what is left", added, want)
}

// A trialRun is one run of the command.
type trialRun struct {
	*exec.Cmd
	t              *testing.T
	temporary      string
	stdout, stderr harness.LockedBuffer
}

func (c *trialCloud) command(args ...string) *trialRun {
	run := &trialRun{t: c.T, temporary: c.T.TempDir()}
	env := []string{"DECORT_CONTROLLER_URL=" + c.Controller.URL, "DECORT_JWT=" + c.Sim.Token(c.login),
		"TMPDIR=" + run.temporary}
	usual := []string{"doctor", "--trial", "--account", "northwind-retail", "--proof-time", "200ms"}
	run.Cmd = harness.Command(c.T, env, append(usual, args...)...)
	run.Stdout, run.Stderr = &run.stdout, &run.stderr
	c.before = c.inventory()
	return run
}

func (c *trialCloud) start(args ...string) *trialRun {
	run := c.command(args...)
	expect.NoError(c.T, run.Start())
	return run
}

// startUntil returns when a trial's first call to a method has taken effect. Its reply waits for release.
func (c *trialCloud) startUntil(method string, args ...string) (run *trialRun, release func()) {
	release = c.Hold(method, true)
	run = c.start(append(args, "--yes")...)
	expect.Eventually(c.T, method, func() bool { return len(c.Sim.Calls(method)) > 0 })
	return run, release
}

func (r *trialRun) says(text string) {
	r.t.Helper()
	expect.Eventually(r.t, text, func() bool { return strings.Contains(r.stderr.String(), text) })
}

// ends waits for the exit code, and returns all that was printed with spaces folded.
func (r *trialRun) ends(code int) string {
	r.t.Helper()
	_ = r.Wait() // the exit code tells
	printed := regexp.MustCompile(` +`).ReplaceAllString(r.stdout.String()+r.stderr.String(), " ")
	printed = regexp.MustCompile(`(?m)^fine .*\n`).ReplaceAllString(printed, "")
	if got := r.ProcessState.ExitCode(); got != code {
		r.t.Fatalf("it exited with %d, not %d:\n%s", got, code, printed[max(len(printed)-9000, 0):])
	}
	expect.Lacks(r.t, "the output", printed, harness.SecretMark, "eyJ", "ssh-ed25519", `"level":"ERROR"`)
	files, err := os.ReadDir(r.temporary)
	expect.NoError(r.t, err)
	expect.Equal(r.t, "temporary files", len(files), 0)
	return trialName.ReplaceAllString(printed, "trial")
}

// report is for a run with --json.
func (r *trialRun) report(code int) trial.Report {
	r.t.Helper()
	r.ends(code)
	expect.Lacks(r.t, "the JSON", r.stdout.String(), "northwind", "anna", "production", "Debian", "127.0.0.1",
		"203.0.113")
	var whole struct{ Trial trial.Report }
	expect.NoError(r.t, json.Unmarshal([]byte(r.stdout.String()), &whole))
	return whole.Trial
}

// guessesThat leaves out those that no trial can meet.
func guessesThat(report trial.Report, verdict trial.Verdict) (names []string) {
	for _, j := range report.Guesses {
		if j.Verdict == verdict && (j.Method != "" || verdict != trial.NotMet) {
			names = append(names, j.Name)
		}
	}
	return names
}

func TestTrialDrivesEveryStepAndLeavesNothing(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	report := c.start("--yes", "--json", "--cluster", "--balancer", "--account", " Northwind-RETAIL").report(0)
	c.expectLeft()
	for _, step := range report.Steps {
		expect.Equal(t, step.Name, step.Result, trial.Done)
	}
	expect.Equal(t, "differing", guessesThat(report, trial.Differs), nil)
	expect.Equal(t, "not met", guessesThat(report, trial.NotMet), []string{"group-policy", "deferred-size"})
	expect.Contains(t, "the writes", strings.Join(c.Writes(), " "), "rg/create", "vins/createInRG", "compute/resize",
		"compute/diskAdd", "compute/snapshotCreate", "compute/snapshotRollback", "compute/pfwAdd", "compute/changeIp",
		"compute/restore", "lb/create", "k8s/create")
	expect.Contains(t, "the cloud-init", c.LastSent("kvmx86/create", "userdata"), "ssh-ed25519", "final_message")

	manual, err := os.ReadFile("../docs/trial.md")
	expect.NoError(t, err)
	for _, j := range report.Guesses {
		expect.Contains(t, "the manual", string(manual), "`"+j.Name+"`")
	}
}

func TestTrialOnAnOldPlatformSkipsWhatItLacks(t *testing.T) {
	c := newTrialCloud(t, sim.Config{Version: sim.V388})
	output := c.start("--yes").ends(0)
	c.expectLeft()
	expect.Contains(t, "the report", output, "on API 3.8.8", "skipped change the VM's address it needs API 4.2",
		"not met forward-follows", "holds forward-stays", "not met task-user", "not met guest-keys", "Differing: 0.",
		"Nothing that the trial made is left.")
	expect.Lacks(t, "the writes", strings.Join(c.Writes(), " "), "k8s/", "lb/")
}

func TestTrialInAnExistingGroupChangesNothingOfIt(t *testing.T) {
	c := newTrialCloud(t, sim.Config{Version: sim.V46})
	report := c.start("--yes", "--json", "--group", "Production", "--cluster", "--balancer").report(0)
	c.expectLeft()
	expect.Lacks(t, "the writes", strings.Join(c.Writes(), " "), "rg/")
	expect.Equal(t, "differing", guessesThat(report, trial.Differs), nil)
	expect.Equal(t, "not met", guessesThat(report, trial.NotMet), []string{"group-policy", "quota-count", "disk-use",
		"deferred-size", "stopped-use", "deleted-use", "limits-kept", "zero-limit"})
}

func TestTrialsAtOnceAndALeftoverDoNotMeet(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	c.Sim.With(func(cloud *sim.Cloud) {
		cloud.Group("staging").Name = "trial-leftover"
		cloud.Disk("spare-data").Name = "trial-leftover-disk"
	})
	first, release := c.startUntil("compute/snapshotCreate")
	before := c.before
	second := c.start("--yes").ends(0)
	expect.Equal(t, "other groups that it names", strings.Count(second, "may be another trial's"), 2)
	c.expectLeft()
	release()
	first.ends(0)
	c.before = before
	c.expectLeft()
}

func TestTrialThatCannotWorkMakesNothing(t *testing.T) {
	retail := func(cloud *sim.Cloud) *sim.Account { return cloud.Account("northwind-retail") }
	for name, test := range map[string]struct {
		login   string
		prepare func(*sim.Cloud)
		args    string
		want    string
	}{
		"no terminal":      {want: "pass --yes"},
		"no such account":  {args: "--yes --account tailspin-logistics", want: `can use: "northwind-retail"`},
		"no such group":    {args: "--yes --group fleet", want: `--group: "fleet" is not among`},
		"a reader":         {login: sim.Reader, args: "--yes", want: "the trial cannot work in"},
		"a group's reader": {login: sim.Reader, args: "--yes --group production", want: "the trial cannot work in"},
		"no quota": {args: "--yes", want: "needs 2 vCPUs",
			prepare: func(c *sim.Cloud) { retail(c).Quota.CPU = 1 }},
		"no quota in the group": {args: "--yes --group staging", want: `the quota of "staging" leaves 0`,
			prepare: func(c *sim.Cloud) { c.Group("staging").Quota.RAM = 0 }},
		"no image": {args: "--yes", want: "there is no image", prepare: func(c *sim.Cloud) {
			for _, image := range c.Images.All() {
				image.Unbootable = true
			}
		}},
		"no --trial": {args: "--yes --trial=false", want: "need --trial"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newTrialCloud(t, sim.Config{})
			if test.login != "" {
				c.login = test.login
			}
			if test.prepare != nil {
				c.Sim.With(test.prepare)
			}
			expect.Contains(t, "the output", c.start(strings.Fields(test.args)...).ends(1), test.want)
			expect.Equal(t, "writes", c.Writes(), nil)
		})
	}
}
