package e2e

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

const testKey = "the tests' own secret key"

// A postgres is a PostgreSQL server of the tests' own, on loopback.
type postgres struct {
	programs, dir string
	port          int
	// owner runs the server if the tests are root, which it refuses to be.
	owner *syscall.Credential
}

// sharedPostgres is started by the first test that needs it, and stopped by TestMain.
var sharedPostgres struct {
	once   sync.Once
	server *postgres
	err    error
}

// postgresPrograms finds the server's folder on the PATH or where Debian puts it.
func postgresPrograms(t *testing.T) string {
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	return filepath.Dir(program(t, append([]string{"pg_ctl"}, debian...)...))
}

// newPostgresDatabase returns the URL of an empty database.
func newPostgresDatabase(t *testing.T) string {
	programs, shared := postgresPrograms(t), &sharedPostgres
	shared.once.Do(func() { shared.server, shared.err = newPostgres(programs) })
	must(t, shared.err)
	return shared.server.newDatabase(t)
}

// ownPostgres is a server that the test may stop and start.
func ownPostgres(t *testing.T) *postgres {
	server, err := newPostgres(postgresPrograms(t))
	t.Cleanup(server.remove)
	must(t, err)
	return server
}

func newPostgres(programs string) (p *postgres, err error) {
	p = &postgres{programs: programs}
	if p.dir, err = os.MkdirTemp("", "decort-postgres"); err != nil {
		return p, err
	}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		if err != nil {
			return p, err
		}
		uid, _ := strconv.Atoi(nobody.Uid)
		gid, _ := strconv.Atoi(nobody.Gid)
		if p.owner = (&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}); os.Chown(p.dir, uid, gid) != nil {
			return p, errors.New("the server's folder cannot be given to nobody")
		}
	}
	if p.port, err = freePort(); err != nil {
		return p, err
	}
	return p, cmp.Or(p.run("initdb", "--no-sync", "--auth=trust", "--username=console", "--encoding=UTF8", "--locale=C"), p.start())
}

func freePort() (int, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (p *postgres) run(name string, args ...string) error {
	cmd := exec.Command(filepath.Join(p.programs, name), append(args, "-D", filepath.Join(p.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

// start leaves fsync off: the server may crash in a test, but the machine does not.
func (p *postgres) start() error {
	return p.run("pg_ctl", "start", "--log", filepath.Join(p.dir, "log"), "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c fsync=off -c max_connections=300", p.port))
}

// crash stops the server with no shutdown, so that it has to recover.
func (p *postgres) crash() error { return p.run("pg_ctl", "stop", "--mode", "immediate") }

// freeze pauses the server's processes, whose connections stay open, until thaw is called.
func (p *postgres) freeze(t *testing.T) (thaw func()) {
	pidFile, err := os.ReadFile(filepath.Join(p.dir, "data", "postmaster.pid"))
	must(t, err)
	parent, _, _ := strings.Cut(string(pidFile), "\n")
	var paused []int
	pause := func(process string) {
		pid, err := strconv.Atoi(process)
		must(t, err)
		paused = append(paused, pid)
		_ = syscall.Kill(pid, syscall.SIGSTOP) // a child may have just ended
	}
	thaw = sync.OnceFunc(func() {
		for _, pid := range slices.Backward(paused) {
			_ = syscall.Kill(pid, syscall.SIGCONT)
		}
	})
	t.Cleanup(thaw)
	pause(parent) // first, so that it starts no more children
	children, err := exec.CommandContext(t.Context(), program(t, "pgrep"), "-P", parent).Output()
	must(t, err)
	for child := range strings.FieldsSeq(string(children)) {
		pause(child)
	}
	return thaw
}

func (p *postgres) remove() {
	if p != nil {
		_ = p.crash() // it may not be running
		_ = os.RemoveAll(p.dir)
	}
}

func (p *postgres) newDatabase(t *testing.T) string {
	server, name := fmt.Sprintf("postgres://console@127.0.0.1:%d/", p.port), "test_"+strings.ToLower(rand.Text())
	conn, err := pgx.Connect(t.Context(), server+"postgres")
	must(t, err)
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
	must(t, errors.Join(err, conn.Close(t.Context())))
	return server + name
}
