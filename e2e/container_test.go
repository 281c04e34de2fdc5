package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

// A container is the Dockerfile's last stage, laid out in a folder and run there by chroot.
type container struct {
	t                            *testing.T
	root, volume                 string
	user                         syscall.Credential
	env, entrypoint, cmd, health []string
}

// newContainer takes the content of the build stage's files from built. Any other source is an empty folder.
func newContainer(t *testing.T, built map[string][]byte) *container {
	dockerfile, err := os.ReadFile("../Dockerfile")
	expect.NoError(t, err)
	_, stage, _ := strings.Cut(string(dockerfile), "FROM scratch\n")
	c := &container{t: t, root: t.TempDir()}
	expect.NoError(t, os.Chmod(c.root, 0o755))
	for line := range strings.Lines(stage) {
		switch instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " "); instruction {
		case "COPY":
			c.copy(strings.Fields(rest), built)
		case "USER":
			_, err = fmt.Sscanf(rest, "%d:%d", &c.user.Uid, &c.user.Gid)
		case "ENV":
			c.env = append(c.env, strings.Fields(rest)...)
		case "VOLUME":
			c.volume = rest
		case "HEALTHCHECK":
			_, check, _ := strings.Cut(rest, "CMD ")
			err = json.Unmarshal([]byte(check), &c.health)
		case "ENTRYPOINT":
			err = json.Unmarshal([]byte(rest), &c.entrypoint)
		case "CMD":
			err = json.Unmarshal([]byte(rest), &c.cmd)
		}
		expect.NoError(t, err)
	}
	return c
}

func (c *container) copy(args []string, built map[string][]byte) {
	to := filepath.Join(c.root, args[len(args)-1])
	expect.NoError(c.t, os.MkdirAll(filepath.Dir(to), 0o755))
	if content, isFile := built[args[len(args)-2]]; isFile {
		syscall.ForkLock.RLock() // a child forked meanwhile would hold the program open for writing, and it could not run
		err := os.WriteFile(to, content, 0o755)
		syscall.ForkLock.RUnlock()
		expect.NoError(c.t, err)
	} else {
		expect.NoError(c.t, os.Mkdir(to, 0o755))
	}
	for _, arg := range args {
		var uid, gid int
		if _, err := fmt.Sscanf(arg, "--chown=%d:%d", &uid, &gid); err == nil {
			expect.NoError(c.t, os.Chown(to, uid, gid))
		}
	}
}

func (c *container) exec(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(c.t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", c.env, &syscall.SysProcAttr{Chroot: c.root, Credential: &c.user}
	return cmd
}

// start returns once the health check passes.
func (c *container) start() *exec.Cmd {
	cmd := c.exec(append(c.entrypoint, c.cmd...)...)
	cmd.Stderr = c.t.Output()
	expect.NoError(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	expect.Eventually(c.t, "the health check to pass", func() bool { return c.exec(c.health...).Run() == nil })
	return cmd
}

func TestTheImagesFilesAreEnoughInAnEmptyRoot(t *testing.T) {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		harness.SkipFor(t, "chroot as root on Linux")
	}
	w, _ := harness.Serving(t)
	controller := httptest.NewTLSServer(w.Sim)
	t.Cleanup(controller.Close)
	authority, _ := pemOf(t, controller)
	path, err := harness.Binary()
	expect.NoError(t, err)
	static, err := os.ReadFile(path)
	expect.NoError(t, err)
	c := newContainer(t, map[string][]byte{"/decort-console": static, "/etc/ssl/certs/ca-certificates.crt": authority,
		"/THIRD_PARTY_LICENSES.txt": nil})
	expect.Equal(t, "runs as root", c.user.Uid == 0, false)
	address := freeAddress(t)
	c.env = append(c.env, "CONSOLE_LISTEN="+address, "DECORT_CONTROLLER_URL="+controller.URL,
		"CONSOLE_AUTHENTICATOR=jwt")
	w.URL = "http://" + address

	first, anna, reboot := c.start(), w.As(sim.Tenant), userAPI+w.VMPath("web-01")+"/reboot"
	expect.Contains(t, "a page", anna.Get("/user/vms").Expect(http.StatusOK).Text(), "web-01")
	anna.Run(reboot, "{}")
	expect.Equal(t, "reboots", w.VM("web-01").Reboots, 1)
	day := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	later := anna.Submit(reboot, `{"run_at": "`+day+` 02:00", "time_zone": "Asia/Yekaterinburg"}`)
	expect.Equal(t, "a time with no zone files", later.RunAt, day+"T02:00:00+05:00")
	expect.NoError(t, c.exec(append(c.entrypoint, "backup", c.volume+"/backup.db")...).Run())
	expect.NoError(t, first.Process.Signal(syscall.SIGTERM))
	expect.NoError(t, first.Wait())

	for _, name := range []string{"console.db", "secret.key", "backup.db"} {
		_, err := os.Stat(filepath.Join(c.root, c.volume, name))
		expect.NoError(t, err)
	}
	c.start()
	expect.Equal(t, "the job after a restart", anna.Job(later.ID).State, "scheduled")
}

func TestTheHealthCommandFollowsReadiness(t *testing.T) {
	w := harness.NewWorld(t)
	secure := httptest.NewTLSServer(w.App.Load())
	t.Cleanup(secure.Close)
	health := func(server *httptest.Server, env ...string) string {
		output, err := harness.Command(t, append(env, "CONSOLE_LISTEN="+server.Listener.Addr().String()), "health").
			CombinedOutput()
		return fmt.Sprint(string(output), err)
	}
	expect.Equal(t, "over HTTP", health(w.Server), "The console is ready.\n<nil>")
	expect.Equal(t, "over HTTPS", health(secure, "CONSOLE_TLS_CERT=console.pem"), "The console is ready.\n<nil>")
	expect.Contains(t, "with no answer", health(w.Server, "CONSOLE_TLS_CERT=console.pem"), "does not answer",
		"exit status 1")
	w.App.Load().Drain()
	expect.Contains(t, "at shutdown", health(w.Server), "is not ready: 503", "exit status 1")
}
