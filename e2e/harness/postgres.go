package harness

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

	"decort-console/e2e/expect"
)

// SecretKey is the console's secret key wherever a test has to set one.
const SecretKey = "the tests' own secret key"

// A Postgres is a PostgreSQL server of the tests' own, on loopback.
type Postgres struct {
	programs, dir string
	port          int
	// owner runs the server if the tests are root, which it refuses to be.
	owner *syscall.Credential
}

// sharedPostgres is started by the first test that needs it, and stopped by TestMain.
var sharedPostgres struct {
	once   sync.Once
	server *Postgres
	err    error
}

// postgresPrograms finds the server's folder on the PATH or where Debian puts it.
func postgresPrograms(t *testing.T) string {
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	return filepath.Dir(Program(t, append([]string{"pg_ctl"}, debian...)...))
}

// NewPostgresDatabase returns the URL of an empty database.
func NewPostgresDatabase(t *testing.T) string {
	programs, shared := postgresPrograms(t), &sharedPostgres
	shared.once.Do(func() { shared.server, shared.err = newPostgres(programs) })
	expect.NoError(t, shared.err)
	return shared.server.NewDatabase(t)
}

// OwnPostgres is a server that the test may stop and start.
func OwnPostgres(t *testing.T) *Postgres {
	server, err := newPostgres(postgresPrograms(t))
	t.Cleanup(server.remove)
	expect.NoError(t, err)
	return server
}

func newPostgres(programs string) (p *Postgres, err error) {
	p = &Postgres{programs: programs}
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
		p.owner = (&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)})
		if os.Chown(p.dir, uid, gid) != nil {
			return p, errors.New("the server's folder cannot be given to nobody")
		}
	}
	if p.port, err = FreePort(); err != nil {
		return p, err
	}
	return p, cmp.Or(p.run("initdb", "--no-sync", "--auth=trust", "--username=console", "--encoding=UTF8",
		"--locale=C"), p.Start())
}

// FreePort finds a loopback port that nothing listens on.
func FreePort() (int, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func (p *Postgres) run(name string, args ...string) error {
	cmd := exec.Command(filepath.Join(p.programs, name), append(args, "-D", filepath.Join(p.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", name, err, output)
	}
	return nil
}

// Start starts the server with fsync off: the server may crash in a test, but the machine does not.
func (p *Postgres) Start() error {
	return p.run("pg_ctl", "start", "--log", filepath.Join(p.dir, "log"), "-o",
		fmt.Sprintf("-h 127.0.0.1 -p %d -c unix_socket_directories= -c fsync=off -c max_connections=300", p.port))
}

// Crash stops the server with no shutdown, so that it has to recover.
func (p *Postgres) Crash() error { return p.run("pg_ctl", "stop", "--mode", "immediate") }

// Freeze pauses the server's processes, whose connections stay open, until thaw is called.
func (p *Postgres) Freeze(t *testing.T) (thaw func()) {
	pidFile, err := os.ReadFile(filepath.Join(p.dir, "data", "postmaster.pid"))
	expect.NoError(t, err)
	parent, _, _ := strings.Cut(string(pidFile), "\n")
	var paused []int
	pause := func(process string) {
		pid, err := strconv.Atoi(process)
		expect.NoError(t, err)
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
	children, err := exec.CommandContext(t.Context(), Program(t, "pgrep"), "-P", parent).Output()
	expect.NoError(t, err)
	for child := range strings.FieldsSeq(string(children)) {
		pause(child)
	}
	return thaw
}

func (p *Postgres) remove() {
	if p != nil {
		_ = p.Crash() // it may not be running
		_ = os.RemoveAll(p.dir)
	}
}

// NewDatabase returns the URL of a new, empty database.
func (p *Postgres) NewDatabase(t *testing.T) string {
	server, name := fmt.Sprintf("postgres://console@127.0.0.1:%d/", p.port), "test_"+strings.ToLower(rand.Text())
	conn, err := pgx.Connect(t.Context(), server+"postgres")
	expect.NoError(t, err)
	_, err = conn.Exec(t.Context(), "CREATE DATABASE "+name)
	expect.NoError(t, errors.Join(err, conn.Close(t.Context())))
	return server + name
}

// PostgresPrefix starts the name of every test whose world keeps its data in PostgreSQL.
const PostgresPrefix = "TestOnPostgreSQL"
