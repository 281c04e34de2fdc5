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
	must(t, err)
	_, stage, _ := strings.Cut(string(dockerfile), "FROM scratch\n")
	c := &container{t: t, root: t.TempDir()}
	must(t, os.Chmod(c.root, 0o755))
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
		must(t, err)
	}
	return c
}

func (c *container) copy(args []string, built map[string][]byte) {
	to := filepath.Join(c.root, args[len(args)-1])
	must(c.t, os.MkdirAll(filepath.Dir(to), 0o755))
	if content, isFile := built[args[len(args)-2]]; isFile {
		syscall.ForkLock.RLock() // a child forked meanwhile would hold the program open for writing, and it could not run
		err := os.WriteFile(to, content, 0o755)
		syscall.ForkLock.RUnlock()
		must(c.t, err)
	} else {
		must(c.t, os.Mkdir(to, 0o755))
	}
	for _, arg := range args {
		var uid, gid int
		if _, err := fmt.Sscanf(arg, "--chown=%d:%d", &uid, &gid); err == nil {
			must(c.t, os.Chown(to, uid, gid))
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
	must(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	eventually(c.t, "the health check to pass", func() bool { return c.exec(c.health...).Run() == nil })
	return cmd
}

func TestTheImagesFilesAreEnoughInAnEmptyRoot(t *testing.T) {
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		skipFor(t, "chroot as root on Linux")
	}
	w, _ := serving(t)
	controller := httptest.NewTLSServer(w.sim)
	t.Cleanup(controller.Close)
	authority, _ := pemOf(t, controller)
	path, err := binary()
	must(t, err)
	static, err := os.ReadFile(path)
	must(t, err)
	c := newContainer(t, map[string][]byte{"/decort-console": static, "/etc/ssl/certs/ca-certificates.crt": authority, "/THIRD_PARTY_LICENSES.txt": nil})
	equal(t, "runs as root", c.user.Uid == 0, false)
	address := freeAddress(t)
	c.env = append(c.env, "CONSOLE_LISTEN="+address, "DECORT_CONTROLLER_URL="+controller.URL, "CONSOLE_AUTHENTICATOR=jwt")
	w.url = "http://" + address

	first, anna, reboot := c.start(), w.as(sim.Tenant), userAPI+w.vmPath("web-01")+"/reboot"
	contains(t, "a page", anna.get("/user/vms").expect(http.StatusOK).text(), "web-01")
	anna.run(reboot, "{}")
	equal(t, "reboots", w.vm("web-01").Reboots, 1)
	day := time.Now().AddDate(0, 0, 3).Format(time.DateOnly)
	later := anna.submit(reboot, `{"run_at": "`+day+` 02:00", "time_zone": "Asia/Yekaterinburg"}`)
	equal(t, "a time with no zone files", later.RunAt, day+"T02:00:00+05:00")
	must(t, c.exec(append(c.entrypoint, "backup", c.volume+"/backup.db")...).Run())
	must(t, first.Process.Signal(syscall.SIGTERM))
	must(t, first.Wait())

	for _, name := range []string{"console.db", "secret.key", "backup.db"} {
		_, err := os.Stat(filepath.Join(c.root, c.volume, name))
		must(t, err)
	}
	c.start()
	equal(t, "the job after a restart", anna.job(later.ID).State, "scheduled")
}

func TestTheHealthCommandFollowsReadiness(t *testing.T) {
	w := newWorld(t)
	secure := httptest.NewTLSServer(w.app.Load())
	t.Cleanup(secure.Close)
	health := func(server *httptest.Server, env ...string) string {
		output, err := command(t, append(env, "CONSOLE_LISTEN="+server.Listener.Addr().String()), "health").CombinedOutput()
		return fmt.Sprint(string(output), err)
	}
	equal(t, "over HTTP", health(w.server), "The console is ready.\n<nil>")
	equal(t, "over HTTPS", health(secure, "CONSOLE_TLS_CERT=console.pem"), "The console is ready.\n<nil>")
	contains(t, "with no answer", health(w.server, "CONSOLE_TLS_CERT=console.pem"), "does not answer", "exit status 1")
	w.app.Load().Drain()
	contains(t, "at shutdown", health(w.server), "is not ready: 503", "exit status 1")
}
