package harness

import (
	"bufio"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"sync"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/internal/sim"
)

var buildDir string

// Main runs the tests, and then removes what they share: the built program and the PostgreSQL server.
func Main(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "decort-console"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(buildDir)
	debug.SetGCPercent(400) // the tests make much garbage, and keep little
	m.Run()
	sharedPostgres.server.remove()
}

// Binary builds the real program once, and returns its path.
func Binary() (string, error) { return buildOnce() }

var buildOnce = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "decort-console")
	build := exec.Command("go", "build", "-trimpath", "-o", path, "decort-console/cmd/web")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// Command prepares a run of the real program in an empty folder, with only the given environment.
func Command(t *testing.T, env []string, args ...string) *exec.Cmd {
	t.Helper()
	path, err := Binary()
	expect.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Dir, cmd.Env = t.TempDir(), append(env, "DECORT_SIM_WIRE_LOG="+os.Getenv("DECORT_SIM_WIRE_LOG"))
	return cmd
}

// A Process is the real program, listening.
type Process struct {
	*exec.Cmd
	URL string
	// Printed is its standard output after the line with the URL, and Log is its standard error.
	Printed *bufio.Reader
	Log     *LockedBuffer
}

// StartProcess starts the real program on a free port, and waits for it to print its URL.
// The process is killed when the test ends.
func StartProcess(t *testing.T, env []string, args ...string) Process {
	t.Helper()
	cmd := Command(t, env, append(args, "--listen", "127.0.0.1:0")...)
	var stderr LockedBuffer
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	expect.NoError(t, err)
	expect.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has killed it by now
	output := bufio.NewReader(stdout)
	line, _ := output.ReadString('\n')
	address := regexp.MustCompile(`https?://\S+`).FindString(line)
	if address == "" {
		t.Fatalf("it printed no URL: %s%s", line, stderr.String())
	}
	return Process{cmd, address, output, &stderr}
}

// Serving is a simulator in the test, and the function that starts the real program against it.
func Serving(t *testing.T) (*World, func() Process) {
	t.Parallel()
	w := &World{T: t, Sim: StartSim(t, sim.Config{})}
	w.Controller = httptest.NewServer(w.Sim)
	t.Cleanup(w.Controller.Close)
	dataDir := t.TempDir()
	return w, func() Process {
		p := StartProcess(t, []string{"DECORT_CONTROLLER_URL= " + w.Controller.URL + "/ "}, "serve", "--authenticator",
			"JWT", "--data-dir", dataDir)
		w.URL = p.URL
		return p
	}
}
