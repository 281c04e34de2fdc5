package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"decort-console/internal/sim"
)

func TestAPreviewsCurlLineMakesTheSameChange(t *testing.T) {
	program(t, "curl")
	w := newWorld(t)
	anna := w.signedIn(sim.Tenant)
	runLine := func(preview reply) (made job) {
		line := preview.find("#form-curl .copy").Text()
		lacks(t, "the line", line, secretMark, "\n")
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "DECORT_JWT="+w.sim.Token(sim.Tenant))
		output, err := shell.Output()
		must(t, err)
		if must(t, json.Unmarshal(output, &made)); made.ID == "" {
			t.Fatalf("%s gave %s", line, output)
		}
		return made
	}

	const awkward = `it's $(echo x) "да" \ ; !!`
	preview := anna.get("/user/vms/new").submit("#form", url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}, "ram": {"1,5 GB"},
		"description": {awkward}, "start": {"false"}, "disks": {"0"}, "disks.0.disk": {"spare-data"}, "cloud_init": {"password: " + secretMark}})
	contains(t, "the note", preview.find("#form-curl").Text(), "add them yourself: cloud_init")
	anna.await(runLine(preview).ID, "succeeded")
	vm := w.vm("app-01")
	equal(t, "the VM", fmt.Sprint(vm.RAM, vm.TechStatus, len(vm.Disks), vm.Userdata), "1536STOPPED2")
	equal(t, "its description", w.sim.Calls("kvmx86/create")[0].Params.Get("desc"), awkward)

	later := time.Now().AddDate(0, 0, 2).Format(time.DateOnly) + "T02:00"
	bulk := runLine(anna.get("/user/vms/bulk/delete?match=q%3Dweb-0").submit("#form",
		url.Values{"permanently": {"true"}, "_later": {"true"}, "_run_at": {later}, "_time_zone": {"Europe/Moscow"}}))
	equal(t, "the scheduled job", fmt.Sprint(bulk.RunAt, len(anna.children(bulk.ID))), later+":00+03:003")
}
