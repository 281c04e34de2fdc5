package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAPreviewsCurlLineMakesTheSameChange(t *testing.T) {
	harness.Program(t, "curl")
	w := harness.NewWorld(t)
	anna := w.SignedIn(sim.Tenant)
	runLine := func(preview harness.Reply) (made harness.Job) {
		line := preview.Find("#form-curl .copy").Text()
		expect.Lacks(t, "the line", line, harness.SecretMark, "\n")
		shell := exec.CommandContext(t.Context(), "sh", "-c", line)
		shell.Dir, shell.Env = t.TempDir(), append(os.Environ(), "DECORT_JWT="+w.Sim.Token(sim.Tenant))
		output, err := shell.Output()
		expect.NoError(t, err)
		expect.NoError(t, json.Unmarshal(output, &made))
		if made.ID == "" {
			t.Fatalf("%s gave %s", line, output)
		}
		return made
	}

	const awkward = `it's $(echo x) "да" \ ; !!`
	preview := anna.Get("/user/vms/new").Submit("#form",
		url.Values{"name": {"app-01"}, "group": {"production"}, "image": {"Debian 12"}, "ram": {"1,5 GB"},
			"description": {awkward}, "start": {"false"}, "disks": {"0"}, "disks.0.disk": {"spare-data"},
			"cloud_init": {"password: " + harness.SecretMark}})
	expect.Contains(t, "the note", preview.Find("#form-curl").Text(), "add them yourself: cloud_init")
	anna.Await(runLine(preview).ID, "succeeded")
	vm := w.VM("app-01")
	expect.Equal(t, "the VM", fmt.Sprint(vm.RAM, vm.TechStatus, len(vm.Disks), vm.Userdata), "1536STOPPED2")
	expect.Equal(t, "its description", w.Sim.Calls("kvmx86/create")[0].Params.Get("desc"), awkward)

	later := time.Now().AddDate(0, 0, 2).Format(time.DateOnly) + "T02:00"
	bulk := runLine(anna.Get("/user/vms/bulk/delete?match=q%3Dweb-0").Submit("#form",
		url.Values{"permanently": {"true"}, "_later": {"true"}, "_run_at": {later}, "_time_zone": {"Europe/Moscow"}}))
	expect.Equal(t, "the scheduled job", fmt.Sprint(bulk.RunAt, len(anna.Children(bulk.ID))), later+":00+03:003")
}
