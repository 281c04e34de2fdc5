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
	"syscall"
	"time"

	"github.com/alecthomas/kong"
)

// shutdownWait is how long requests in progress get, after the jobs have been drained.
const shutdownWait = 5 * time.Second

type commandLine struct {
	Serve  serveCommand  `cmd:"" help:"Run the console against a controller."`
	Demo   demoCommand   `cmd:"" help:"Run the console with a simulated cloud, on loopback."`
	Doctor doctorCommand `cmd:"" help:"Check whether the console fits a controller. It only reads."`
	Sim    simCommand    `cmd:"" help:"Run the simulated controller and its SSO alone."`
}

func main() {
	slog.SetDefault(slog.New(slog.NewJSONHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	parsed := kong.Parse(&commandLine{}, kong.Name("decort-console"), kong.Description("A web console for the DECORT (Basis Dynamix) cloud."),
		kong.DefaultEnvars("CONSOLE"), kong.BindTo(ctx, (*context.Context)(nil)))
	parsed.FatalIfErrorf(parsed.Run())
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen: %w", err)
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
