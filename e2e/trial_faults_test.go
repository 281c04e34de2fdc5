package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// trialObject is the ID of the newest object in a table, which is the trial's.
func trialObject[T any](c *trialCloud, table func(*sim.Cloud) []*T, id func(*T) int) string {
	return harness.Peek(c.World, func(cloud *sim.Cloud) string {
		rows := table(cloud)
		return strconv.Itoa(id(rows[len(rows)-1]))
	})
}

func TestTrialCleansUpAfterAFault(t *testing.T) {
	lost := func(method string, afterEffect bool) sim.Fault {
		return sim.Fault{Path: method, Times: 1, Drop: true, AfterEffect: afterEffect}
	}
	for name, test := range map[string]struct {
		fault sim.Fault
		code  int
		want  []string
		left  []string
	}{
		"a refused step": {fault: harness.Refusal("compute/diskAdd"), code: 1, want: []string{
			`failed add a data disk cloudapi/compute/diskAdd: The controller refused: "not today"`,
			"not met disk-detach", "(there is no data disk)", "done delete and restore the VM"}},
		"no uplink": {fault: harness.Refusal("vins/extNetConnect"), code: 1, want: []string{
			"skipped forward a port the network has no uplink", "not met forward-follows", "not met forward-stays"}},
		"a restore that fails": {fault: harness.Refusal("compute/restore"), code: 1,
			want: []string{"failed delete and restore the VM", "not met running-delete"}},
		"a reply that is not the API's": {
			fault: sim.Fault{Path: "compute/pfwAdd", Times: 1, Status: http.StatusOK, Body: "<html>",
				AfterEffect: true},
			want: []string{"done forward a port", "differs reply-forms",
				"not an API reply: cloudapi/compute/pfwAdd"}},
		"a disk whose ID never came": {fault: lost("compute/diskAdd", true), code: 1,
			want: []string{"unknown add a data disk", "Nothing that the trial made is left."}},
		"a create that may yet happen": {fault: lost("kvmx86/create", false), code: 1, want: []string{
			"unknown create a VM", "left VM trial-vm no ID it was not found", "not met less-memory"}},
		"a probe with no answer": {fault: lost("compute/diskDetach", true), code: 1, want: []string{
			"unknown probe: detach", "not met disk-detach", "skipped forward a port the outcome of an earlier step"}},
		"a delete that cannot be planned": {fault: sim.Fault{Path: "flipgroup/list",
			Status: http.StatusInternalServerError},
			code: 1, want: []string{"failed delete and restore", "Nothing that the trial made is left."}},
		"a delete that is refused": {fault: sim.Fault{Path: "disks/delete", Status: http.StatusConflict, Body: `"no"`},
			code: 1, want: []string{"left data disk trial-disk ID"}, left: []string{"disk trial-disk"}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newTrialCloud(t, sim.Config{})
			c.Sim.Inject(test.fault)
			output := c.start("--yes").ends(test.code)
			expect.Contains(t, "the report", output, test.want...)
			c.expectLeft(test.left...)
			expect.Equal(t, "creates of a VM", len(c.Sim.Calls("kvmx86/create")) <= 1, true)
		})
	}
}

func TestTrialWarnsOfTheRemainsOfAClusterInAnExistingGroup(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	c.Sim.Inject(sim.Fault{Path: "k8s/create", Drop: true, AfterEffect: true})
	c.Sim.Inject(sim.Fault{Path: "k8s/list", Status: http.StatusForbidden, Body: `"no"`})
	output := c.start("--yes", "--cluster", "--group", "production").ends(1)
	expect.Contains(t, "the report", output, "unknown create a cluster", "left cluster trial-k8s no ID",
		"left parts of the cluster")
}

func TestTrialCleansUpAfterASignal(t *testing.T) {
	for method, signal := range map[string]os.Signal{
		"rg/create": os.Interrupt, "kvmx86/create": os.Interrupt, "compute/delete": syscall.SIGTERM,
		"k8s/create": os.Interrupt,
	} {
		t.Run(method, func(t *testing.T) {
			c := newTrialCloud(t, sim.Config{Pace: time.Millisecond})
			run, release := c.startUntil(method, "--cluster")
			expect.NoError(t, run.Process.Signal(signal))
			run.says("Stopping")
			release()
			expect.Contains(t, "the report", run.ends(1), "skipped destroy the cluster the trial was interrupted",
				"Nothing that the trial made is left.")
			c.expectLeft()
		})
	}
}

func TestTrialListsWhatIsLeftAfterASecondSignal(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	run, _ := c.startUntil("compute/diskAdd")
	expect.NoError(t, run.Process.Signal(os.Interrupt))
	run.says("Stopping")
	expect.NoError(t, run.Process.Signal(os.Interrupt))
	vm := trialObject(c, func(c *sim.Cloud) []*sim.VM { return c.VMs.All() }, func(vm *sim.VM) int { return vm.ID })
	expect.Contains(t, "the report", run.ends(1), "left VM trial-vm ID "+vm, "left data disk trial-disk no ID",
		"left network trial-net ID", "left resource group trial ID")
	c.expectLeft("group trial", "network trial-net", "vm trial-vm", "disk bootdisk", "disk trial-disk")
}

func TestTrialListsWhatIsLeftWhenItsTokenDies(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	run, release := c.startUntil("vins/createInRG")
	c.Sim.RevokeTokens()
	release()
	expect.Contains(t, "the report", run.ends(1), "left network trial-net ID", "left resource group trial ID",
		"token not accepted")
	c.expectLeft("group trial", "network trial-net")
}

func TestTrialLeavesWhatSomeoneElseHasPutToUse(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	run, release := c.startUntil("vins/delete")
	group := trialObject(c, func(c *sim.Cloud) []*sim.Group { return c.Groups.All() },
		func(g *sim.Group) int { return g.ID })
	made := c.Directly("vins/createInRG", url.Values{"rgId": {group}, "name": {"theirs"}, "extNetId": {"-1"}})
	expect.Equal(t, "the other's create", made.Code, http.StatusOK)
	release()
	expect.Contains(t, "the report", run.ends(1), "left resource group trial ID "+group, "It is not empty")
	c.expectLeft("group trial", "network theirs")
}

func TestTrialDoesNotStopAnotherVMForItsDisk(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	run, release := c.startUntil("compute/restore")
	disk := trialObject(c, func(c *sim.Cloud) []*sim.Disk {
		return c.Disks.All()
	}, func(d *sim.Disk) int {
		return d.ID
	})
	web := harness.Peek(c.World, func(c *sim.Cloud) string { return fmt.Sprint(c.VM("web-01").ID) })
	taken := c.Directly("compute/diskAttach", url.Values{"computeId": {web}, "diskId": {disk}})
	expect.Equal(t, "the other's attach", taken.Code, http.StatusOK)
	release()
	expect.Contains(t, "the report", run.ends(1), "left data disk trial-disk ID "+disk+" a VM has it attached")
	var onWeb []string
	for _, call := range c.Sim.Writes() {
		if call.Params.Get("computeId") == web {
			onWeb = append(onWeb, strings.TrimPrefix(call.Path, "cloudapi/"))
		}
	}
	expect.Equal(t, "writes on the other VM", onWeb, []string{"compute/diskAttach"})
}

func TestTrialRenewsItsTokenFromJobToJob(t *testing.T) {
	c := newTrialCloud(t, sim.Config{})
	run := c.command("--yes", "--authenticator", "bvs")
	run.Env = append(run.Env, "DECORT_OAUTH2_URL="+c.Controller.URL, "DECORT_DOMAIN="+sim.Domain,
		"DECORT_APP_ID="+sim.AppID, "DECORT_APP_SECRET="+sim.AppSecret,
		"DECORT_BVS_USER=anna", "DECORT_BVS_PASSWORD="+sim.Password(sim.Tenant))
	methods := []string{"kvmx86/create", "compute/pfwAdd"}
	releases := []func(){c.Hold(methods[0], true), c.Hold(methods[1], true)}
	expect.NoError(t, run.Start())
	for i, method := range methods {
		expect.Eventually(t, method, func() bool { return len(c.Sim.Calls(method)) > 0 })
		c.Sim.ExpireTokens()
		releases[i]()
	}
	expect.Contains(t, "the report", run.ends(0), "holds created-by")
	c.expectLeft()
}
