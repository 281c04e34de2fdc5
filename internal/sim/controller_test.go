package sim_test

import (
	"archive/tar"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"decort-console/internal/sim"
)

func TestRights(t *testing.T) {
	b := start(t, sim.Config{})
	web := b.vm("web-01")
	viktor, marat := b.user(sim.Reader), b.user(sim.Neighbour)

	viktor.call("compute/get", "computeId=%d", web.ID).is(200, "web-01")
	viktor.call("compute/stop", "computeId=%d", web.ID).is(403)
	viktor.call("compute/getConsoleUrl", "computeId=%d", web.ID).is(403)
	viktor.call("compute/audits", "computeId=%d", web.ID).is(200, `"statuscode":403`, "viktor@decs3o")

	marat.call("compute/list", "").is(200, "tracker-01").lacks("web-01")
	marat.call("image/list", "").is(200, "Ubuntu 24.04").lacks("northwind-base")
	marat.call("compute/get", "computeId=%d", web.ID).is(403)
	marat.call("rg/get", "rgId=%d", web.Group.ID).is(404)
	marat.call("kvmx86/create", "%s&cpu=1&ram=1024", b.newVM("production", "intruder")).is(404)

	b.With(func(cloud *sim.Cloud) {
		cloud.VM("web-01").ACL = sim.ACL{{User: cloud.User(sim.Neighbour), Right: sim.RightWrite}}
	})
	marat.call("compute/list", "").is(200, "web-01").lacks("web-02")
	marat.call("compute/reboot", "computeId=%d", web.ID).is(200)

	b.user(sim.Stranger).call("account/list", "").is(403)
}

func TestCloudbrokerIsForAdminsMethodByMethod(t *testing.T) {
	b := start(t, sim.Config{})
	caller{b, "cloudbroker", b.Token(sim.Tenant)}.call("user/list", "page=1&size=1").is(403)
	b.user(sim.Admin).call("compute/list", "").lacks("web-01")
	olga := b.admin()
	olga.call("compute/list", "").is(200, "web-01", "tracker-01", "s3cr3t")
	olga.call("user/list", "page=1&size=101").is(400)

	b.With(func(cloud *sim.Cloud) { cloud.User(sim.Admin).Denied = []string{"compute/stop"} })
	olga.call("compute/stop", "computeId=%d", b.vm("web-01").ID).is(403)
	olga.call("compute/reboot", "computeId=%d", b.vm("web-01").ID).is(200)
}

func TestParametersAreHeldToTheContract(t *testing.T) {
	anna := start(t, sim.Config{}).user(sim.Tenant)
	anna.call("compute/get", "").is(400, "computeId is missing")
	anna.call("compute/get", "computeId=one").is(400)
	anna.call("compute/list", "stackId=1").is(400, "not expected")
	anna.call("compute/list", "includedeleted=on").is(400)
	anna.call("compute/list", "size=5").is(400, "together")
	anna.get("compute/list", "").is(404, "Could not find method")
	anna.send(http.MethodPost, "/restmachine/cloudapi/rg/list", "", "Authorization", "bearer "+anna.token).
		is(200, "{u'data'")
}

func TestListsFilterAndPage(t *testing.T) {
	b := start(t, sim.Config{VMs: 500})
	anna, olga := b.user(sim.Tenant), b.admin()
	last := decode[list](olga.call("compute/list", "page=3&size=200"))
	equal(t, "the total", last.EntryCount, 500)
	equal(t, "the length of the last page", len(last.Data), 100)
	olga.call("compute/list", "page=9223372036854775807&size=9223372036854775807").is(200, `"data":[]`)

	for filter, want := range map[string]int{
		"name=WEB": 3, "name=web&includedeleted=true": 4, "status=DELETED": 1, "techStatus=PAUSED": 1, "rgName=stag": 2,
		"extNetName=internet": 1, "name=calc-000001": 1, "ipAddress=" + b.vm("stage-app").NICs[0].IP.String(): 1,
	} {
		equal(t, filter, decode[list](anna.call("compute/list", "%s", filter)).EntryCount, want)
	}
	anna.call("compute/listDeleted", "").is(200, "old-web", `"entryCount":1`)
	anna.call("disks/listUnattached", "").is(200, "spare-data", `"entryCount":1`)
}

func TestVersions(t *testing.T) {
	t.Run("3.8.8 lacks what came later", func(t *testing.T) {
		b := start(t, sim.Config{Version: sim.V388})
		anna, db := b.user(sim.Tenant), b.vm("db-01")
		anna.call("compute/get", "computeId=%d", db.ID).lacks("cpupin")
		anna.call("compute/update", "computeId=%d&name=db-02&cpupin=false", db.ID).is(200)
		equal(t, "CPU pinning", b.vm("db-02").CPUPin, true)
		anna.get("storage_policy/list", "").is(404, "Could not find method")
		b.admin().get("grid/getDiagnosis", "gid=%d", db.Group.Grid.ID).is(404)
		b.admin().call("grid/getDiagnosis", "gid=%d", db.Group.Grid.ID).is(200)
	})
	t.Run("4.6 needs a storage policy", func(t *testing.T) {
		b := start(t, sim.Config{Version: sim.V46})
		anna, form := b.user(sim.Tenant), b.newVM("production", "app")+"&cpu=1&ram=1024"
		anna.call("kvmx86/create", "%s", form).is(400, "storage_policy_id")
		policy := decode[list](anna.get("storage_policy/list", "name=fast")).Data[0]
		anna.call("kvmx86/create", "%s&storage_policy_id=%d", form, policy.ID).is(200)
		equal(t, "the boot disk's policy", b.vm("app").Disks[0].Policy.Name, "fast")
	})
}

func TestFaultsStrikeBeforeOrAfterTheEffect(t *testing.T) {
	b := start(t, sim.Config{})
	anna, id := b.user(sim.Tenant), b.vm("web-01").ID
	b.Inject(sim.Fault{Path: "compute/reboot", Times: 1, Status: 503})
	b.Inject(sim.Fault{Path: "compute/reboot", Times: 1, Status: 500, AfterEffect: true})
	for reboots, status := range []int{503, 500, 200} {
		anna.call("compute/reboot", "computeId=%d", id).is(status)
		equal(t, "the count of reboots", b.vm("web-01").Reboots, reboots)
	}
	equal(t, "the count of writes", len(b.Writes()), 2)
}

func TestDiagnosisIsAnArchiveOfTheSizeAskedFor(t *testing.T) {
	b := start(t, sim.Config{})
	const size = 1 << 20
	b.With(func(cloud *sim.Cloud) { cloud.DiagnosisSize = size })
	body := b.admin().get("grid/getDiagnosis", "gid=%d", b.vm("web-01").Group.Grid.ID).is(200).body
	unzipped, err := gzip.NewReader(strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	archive, largest := tar.NewReader(unzipped), int64(0)
	for file, err := archive.Next(); err != io.EOF; file, err = archive.Next() {
		if err != nil {
			t.Fatal(err)
		}
		largest = max(largest, file.Size)
	}
	equal(t, "the largest file's size", largest, size)
}

func TestARestartReplaysTheJournal(t *testing.T) {
	config := sim.Config{StateDir: t.TempDir()}
	before := start(t, config).user(sim.Tenant)
	before.call("kvmx86/create", "%s&cpu=99&ram=1024", before.newVM("staging", "refused")).is(400)
	id := decode[int](before.call("kvmx86/create", "%s&cpu=1&ram=1024", before.newVM("production", "kept")))
	before.call("compute/stop", "computeId=%d", id).is(200)
	task := decode[string](before.call("k8s/create", "%s", before.newCluster("kept")))

	config.VMs = 100 // a larger seed must not move what was made
	after := start(t, config).bearing(before.token)
	equal(t, "the VM", after.call("compute/get", "computeId=%d", id).is(200).body,
		before.call("compute/get", "computeId=%d", id).body)
	equal(t, "the task", after.call("tasks/get", "auditId=%s", task).is(200).body,
		before.call("tasks/get", "auditId=%s", task).body)
}
