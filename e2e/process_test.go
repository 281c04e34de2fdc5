package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"decort-console/internal/sim"
)

var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "decort-console"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
	sharedPostgres.server.remove()
}

var binary = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "decort-console")
	build := exec.Command("go", "build", "-trimpath", "-o", path, "../cmd/web")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

func command(t *testing.T, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := binary()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(env, "DECORT_SIM_WIRE_LOG="+os.Getenv("DECORT_SIM_WIRE_LOG"))
	return cmd
}

// A process is the real program, listening.
type process struct {
	*exec.Cmd
	url    string
	output *bufio.Reader
	log    *lockedBuffer
}

func startProcess(t *testing.T, env []string, args ...string) process {
	t.Helper()
	cmd := command(t, env, append(args, "--listen", "127.0.0.1:0")...)
	var stderr lockedBuffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	output := bufio.NewReader(stdout)
	line, _ := output.ReadString('\n')
	address := regexp.MustCompile(`https?://\S+`).FindString(line)
	if address == "" {
		t.Fatalf("it printed no URL: %s%s", line, stderr.String())
	}
	return process{cmd, address, output, &stderr}
}

// serving is a simulator in the test, and the function that starts the real program against it.
func serving(t *testing.T) (*world, func() process) {
	t.Parallel()
	w := &world{t: t, sim: startSim(t, sim.Config{})}
	w.controller = httptest.NewServer(w.sim)
	t.Cleanup(w.controller.Close)
	dataDir := t.TempDir()
	return w, func() process {
		p := startProcess(t, []string{"DECORT_CONTROLLER_URL= " + w.controller.URL + "/ "}, "serve", "--authenticator", "JWT", "--data-dir", dataDir)
		w.url = p.url
		return p
	}
}

func TestAKillInTheMiddleOfAWrite(t *testing.T) {
	w, serve := serving(t)
	first := serve()
	releaseCreate, releaseReboot := w.hold("kvmx86/create", true), w.hold("compute/reboot", true)
	created, reboot := w.as(sim.Tenant).submit(userAPI+"/vms", newVM("")), w.as(sim.Tenant).submit(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	eventually(t, "both writes", func() bool { return len(w.writes()) == 2 })
	must(t, first.Process.Kill())
	_ = first.Wait() // it was killed
	releaseCreate()
	releaseReboot()

	serve()
	anna := w.as(sim.Tenant)
	equal(t, "the new VM", anna.await(created.ID, "succeeded").ResourceID, strconv.Itoa(w.vm("app-01").ID))
	anna.await(reboot.ID, "needs_attention")
	equal(t, "power", w.vm("app-01").TechStatus, "STARTED")
	equal(t, "creates and reboots", []int{len(w.sim.Calls("kvmx86/create")), w.vm("web-01").Reboots}, []int{1, 1})
}

func TestSIGTERMLetsAWriteFinish(t *testing.T) {
	w, serve := serving(t)
	first := serve()
	release := w.hold("compute/reboot", true)
	reboot := w.as(sim.Tenant).submit(userAPI+w.vmPath("web-01")+"/reboot", "{}")
	eventually(t, "the write", func() bool { return len(w.writes()) == 1 })
	must(t, first.Process.Signal(syscall.SIGTERM))
	eventually(t, "it to be unready", func() bool { return w.as(sim.Tenant).get("/readyz").status == http.StatusServiceUnavailable })
	release()
	must(t, first.Wait())
	serve()
	equal(t, "state", w.as(sim.Tenant).job(reboot.ID).State, "succeeded")
}

func TestAGigabyteArchiveIsNotHeldInMemory(t *testing.T) {
	if runtime.GOOS != "linux" {
		skipFor(t, "Linux's /proc")
	}
	w, serve := serving(t)
	p, olga := serve(), w.as(sim.Admin)
	peakKB := func() int {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
		must(t, err)
		kb, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(status))[1])
		must(t, err)
		return kb
	}
	w.sim.With(func(c *sim.Cloud) { c.DiagnosisSize = 1 << 30 })
	path := diagnosisPath(olga)
	before := peakKB()
	resp := olga.open(http.MethodGet, path, "", "")
	defer resp.Body.Close()
	size, err := io.Copy(io.Discard, resp.Body)
	must(t, err)
	added := peakKB() - before
	t.Logf("%d bytes added %d KB", size, added)
	if size < 1<<30 || added > 20<<10 {
		t.Errorf("%d bytes added %d KB, want a gigabyte in under 20 MB", size, added)
	}
}

func TestTheDemoSurvivesARestart(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	first := startProcess(t, nil, "demo", "--data-dir", dataDir)
	anna := stranger(t, first.url)
	equal(t, "the mark", anna.throughSSO("decs3o", sim.Tenant).find(".demo").Text(), "Demo")
	created := anna.run(userAPI+"/vms", newVM(`, "start": false`))
	must(t, first.Process.Kill())

	anna.url = startProcess(t, nil, "demo", "--data-dir", dataDir).url
	equal(t, "the job's VM", decode[item](anna.get(userAPI+"/vms/"+anna.job(created.ID).ResourceID).expect(http.StatusOK)).Name, "app-01")
}

func TestTheSimulatorAlonePrintsTokensThatWork(t *testing.T) {
	t.Parallel()
	cloud := startProcess(t, nil, "sim", "--vms", "300", "--api-version", "4.6")
	line, err := cloud.output.ReadString('\n')
	must(t, err)
	served := startProcess(t, nil, "serve", "--controller-url", cloud.url, "--authenticator", "jwt")
	anna := stranger(t, served.url).withToken(strings.Fields(line)[2])
	equal(t, "sees the padding", decode[listOf[item]](anna.get(userAPI+"/vms").expect(http.StatusOK)).Total > 100, true)
	anna.run(userAPI+"/vms", newVM(`, "start": false`)) // which needs the probe to have found 4.6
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
		good + "jwt --max-jobs 0":                                                    "--max-jobs",
		good + "jwt --trusted-proxies nginx":                                         "--trusted-proxies",
		"serve --controller-url http://127.0.0.1:1 --authenticator jwt --listen 80a": "--listen",
	} {
		output, err := command(t, nil, strings.Fields(args)...).CombinedOutput()
		if err == nil || strings.Count(string(output), "\n") != 1 {
			t.Errorf("%s: error %v, output %q; want a failure with one line", args, err, output)
		}
		contains(t, args, string(output), setting)
		lacks(t, args, string(output), secretMark)
	}
}
