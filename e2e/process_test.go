package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestAKillInTheMiddleOfAWrite(t *testing.T) {
	w, serve := harness.Serving(t)
	first := serve()
	releaseCreate, releaseReboot := w.Hold("kvmx86/create", true), w.Hold("compute/reboot", true)
	created, reboot := w.As(sim.Tenant).Submit(userAPI+"/vms", newVM("")), w.As(sim.Tenant).
		Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	expect.Eventually(t, "both writes", func() bool { return len(w.Writes()) == 2 })
	expect.NoError(t, first.Process.Kill())
	_ = first.Wait() // it was killed
	releaseCreate()
	releaseReboot()

	serve()
	anna := w.As(sim.Tenant)
	expect.Equal(t, "the new VM", anna.Await(created.ID, "succeeded").ResourceID, strconv.Itoa(w.VM("app-01").ID))
	anna.Await(reboot.ID, "needs_attention")
	expect.Equal(t, "power", w.VM("app-01").TechStatus, "STARTED")
	expect.Equal(t, "creates and reboots", []int{len(w.Sim.Calls("kvmx86/create")), w.VM("web-01").Reboots},
		[]int{1, 1})
}

func TestSIGTERMLetsAWriteFinish(t *testing.T) {
	w, serve := harness.Serving(t)
	first := serve()
	release := w.Hold("compute/reboot", true)
	reboot := w.As(sim.Tenant).Submit(userAPI+w.VMPath("web-01")+"/reboot", "{}")
	expect.Eventually(t, "the write", func() bool { return len(w.Writes()) == 1 })
	expect.NoError(t, first.Process.Signal(syscall.SIGTERM))
	expect.Eventually(t, "it to be unready",
		func() bool { return w.As(sim.Tenant).Get("/readyz").Status == http.StatusServiceUnavailable })
	release()
	expect.NoError(t, first.Wait())
	serve()
	expect.Equal(t, "state", w.As(sim.Tenant).Job(reboot.ID).State, "succeeded")
}

func TestAGigabyteArchiveIsNotHeldInMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		harness.SkipFor(t, "Linux's /proc")
	}
	w, serve := harness.Serving(t)
	p, olga := serve(), w.As(sim.Admin)
	peakKB := func() int {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		expect.NoError(t, err)
		kb, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1])
		expect.NoError(t, err)
		return kb
	}
	w.Sim.With(func(c *sim.Cloud) { c.DiagnosisSize = 1 << 30 })
	path := diagnosisPath(olga)
	before := peakKB()
	resp := olga.Open(http.MethodGet, path, "", "")
	defer resp.Body.Close()
	size, err := io.Copy(io.Discard, resp.Body)
	expect.NoError(t, err)
	added := peakKB() - before
	t.Logf("%d bytes added %d KB", size, added)
	if size < 1<<30 || added > 20<<10 {
		t.Errorf("%d bytes added %d KB, want a gigabyte in under 20 MB", size, added)
	}
}

func TestTheDemoSurvivesARestart(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	first := harness.StartProcess(t, nil, "demo", "--data-dir", dataDir)
	anna := harness.Stranger(t, first.URL)
	expect.Equal(t, "the mark", anna.ThroughSSO("decs3o", sim.Tenant).Find(".demo").Text(), "Demo")
	created := anna.Run(userAPI+"/vms", newVM(`, "start": false`))
	expect.NoError(t, first.Process.Kill())

	anna.URL = harness.StartProcess(t, nil, "demo", "--data-dir", dataDir).URL
	expect.Equal(t, "the job's VM",
		harness.Decode[harness.Item](anna.Get(userAPI+"/vms/"+anna.Job(created.ID).ResourceID).
			Expect(http.StatusOK)).Name, "app-01")
}

func TestTheSimulatorAlonePrintsTokensThatWork(t *testing.T) {
	t.Parallel()
	cloud := harness.StartProcess(t, nil, "sim", "--vms", "300", "--api-version", "4.6")
	line, err := cloud.Printed.ReadString('\n')
	expect.NoError(t, err)
	served := harness.StartProcess(t, nil, "serve", "--controller-url", cloud.URL, "--authenticator", "jwt")
	anna := harness.Stranger(t, served.URL).WithToken(strings.Fields(line)[2])
	expect.Equal(t, "sees the padding",
		harness.Decode[harness.List[harness.Item]](anna.Get(userAPI+"/vms").Expect(http.StatusOK)).Total > 100, true)
	anna.Run(userAPI+"/vms", newVM(`, "start": false`)) // which needs the probe to have found 4.6
}

func TestABadSettingIsNamed(t *testing.T) {
	t.Parallel()
	const good = "serve --controller-url http://127.0.0.1:1 --listen 127.0.0.1:0 --authenticator "
	for args, setting := range map[string]string{
		"serve --authenticator jwt":                                                  "--controller-url",
		"serve --authenticator jwt --controller-url https://u:s3cr3t@host":           "--controller-url",
		good + "kerberos":                                                            "--authenticator",
		good + "jwt,decs3o":                                                          "--oauth2-url",
		good + "bvs --oauth2-url http://127.0.0.1:1 --app-id console":                "--domain",
		good + "jwt --api-version 5":                                                 "--api-version",
		good + "jwt --ca-file missing.pem":                                           "--ca-file",
		good + "jwt --tls-cert missing.pem":                                          "--tls-cert",
		good + "jwt --public-url console":                                            "--public-url",
		good + "jwt --data-dir /dev/null/data":                                       "--data-dir",
		good + "jwt --database-url mysql://u:s3cr3t@host":                            "--database-url",
		good + "jwt --database-url postgres://u:s3cr3t@127.0.0.1:1/db":               "CONSOLE_SECRET_KEY",
		good + "jwt --metrics-listen 80a":                                            "--metrics-listen",
		good + "jwt --history-zone Mars":                                             "--history-zone",
		good + "jwt --history-every 0s":                                              "--history-every",
		good + "jwt --max-jobs 0":                                                    "--max-jobs",
		good + "jwt --trusted-proxies nginx":                                         "--trusted-proxies",
		"serve --controller-url http://127.0.0.1:1 --authenticator jwt --listen 80a": "--listen",
	} {
		output, err := harness.Command(t, nil, strings.Fields(args)...).CombinedOutput()
		if err == nil || strings.Count(string(output), "\n") != 1 {
			t.Errorf("%s: error %v, output %q; want a failure with one line", args, err, output)
		}
		expect.Contains(t, args, string(output), setting)
		expect.Lacks(t, args, string(output), harness.SecretMark)
	}
}
