// Command web is decort-console: a web console for the DECORT (Basis Dynamix) cloud.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// shutdownWait is how long requests in progress get, after the jobs have been drained.
const shutdownWait = 5 * time.Second

type commandLine struct {
	Serve  serveCommand  `cmd:"" help:"Run the console against a controller."`
	Demo   demoCommand   `cmd:"" help:"Run the console with a simulated cloud, on loopback."`
	Doctor doctorCommand `cmd:"" help:"Check whether the console fits a controller. It only reads, unless --trial is given."`
	Sim    simCommand    `cmd:"" help:"Run the simulated controller and its SSO alone."`
	Backup backupCommand `cmd:"" help:"Copy the SQLite database, even while it is in use."`
	Health healthCommand `cmd:"" help:"Ask a running console whether it is ready, and fail if it is not."`

	Version kong.VersionFlag `env:"-" help:"Print the version."`
}

var logLevel slog.LevelVar

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: &logLevel})))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	parsed := kong.Parse(&commandLine{}, kong.Name("decort-console"),
		kong.Description("A web console for the DECORT (Basis Dynamix) cloud."),
		kong.Vars{"version": version()}, kong.DefaultEnvars("CONSOLE"), kong.BindTo(ctx, (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}

// version is what the go command stamped on the build: a tag, or else the commit and its time.
func version() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		return "decort-console " + build.Main.Version + " " + build.GoVersion
	}
	return "decort-console"
}

func listen(ctx context.Context, flag, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", strings.TrimSpace(address))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return listener, nil
}

// serveUntil serves until ctx ends, then calls drain and shuts down. There is no write
// time-out, as streams and downloads last as long as they need.
func serveUntil(ctx context.Context, listener net.Listener, handler http.Handler, drain func()) error {
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn)}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain()
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownWait)
	defer cancel()
	if err := server.Shutdown(deadline); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
