package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"decort-console/internal/app"
	"decort-console/internal/auth"
	"decort-console/internal/decort"
	"decort-console/internal/handlers"
	"decort-console/internal/sim"
)

const wireLogVariable = "DECORT_SIM_WIRE_LOG"

type demoCommand struct {
	Listen     string `default:"127.0.0.1:8080" help:"Loopback address to listen on."`
	DataDir    string `default:".demo" help:"Folder that keeps the demo's jobs and its cloud."`
	APIVersion string `name:"api-version" default:"4.2" enum:"3.8.8,4.2,4.6" help:"The release that its cloud plays: 3.8.8, 4.2 or 4.6."`
}

func (c *demoCommand) Run(ctx context.Context) error {
	logLevel.Set(slog.LevelWarn) // so that its address stays in view
	listener, err := listen(ctx, "--listen", c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	if address, ok := listener.Addr().(*net.TCPAddr); !ok || !address.IP.IsLoopback() {
		return errors.New(
			"--listen: anyone can sign in to the demo as its admin, so it listens only on loopback, such as 127.0.0.1:8080")
	}
	version := sim.Version(c.APIVersion)
	if version != sim.V42 { // one release cannot replay another's changes
		c.DataDir = filepath.Join(c.DataDir, "api-"+c.APIVersion)
	}
	cloud, err := sim.New(sim.Config{Version: version, Pace: 1500 * time.Millisecond,
		StateDir: filepath.Join(c.DataDir, "cloud"),
		WireLog:  os.Getenv(wireLogVariable)})
	if err != nil {
		return fmt.Errorf("--data-dir: %w", err)
	}
	defer cloud.Close()

	address := "http://" + listener.Addr().String()
	config := app.Defaults()
	config.DataDir, config.Demo, config.Controller.URL = c.DataDir, true, address
	config.Controller.Version = decort.Version(version)
	config.Auth.Methods = []auth.Method{auth.DECS3O, auth.BVS, auth.JWT, auth.Legacy}
	config.Auth.SSOURL, config.Auth.Issuer = address, address+"/realms/"+sim.Domain
	config.Auth.AppID, config.Auth.AppSecret = sim.AppID, sim.AppSecret
	config.History.Every = time.Minute
	console, err := app.Start(ctx, config)
	if err != nil {
		return err
	}
	c.seedOnce("protection", func() error { return protectDemoDatabase(ctx, cloud, console.Store) })
	var seeding sync.WaitGroup
	seeding.Go(func() { c.seedOnce("history", func() error { return simulateDemoHistory(ctx, console) }) })
	seeding.Go(func() { c.seedOnce("schedule", func() error { return scheduleDemoSnapshots(ctx, console) }) })

	// The two share a port, and still speak only HTTP to each other.
	both := http.NewServeMux()
	both.Handle("/", handlers.DropStalled(console, stallTimeout))
	for _, prefix := range []string{"/restmachine/", "/v1/oauth/", "/realms/", "/vnc/"} {
		both.Handle(prefix, cloud)
	}
	fmt.Printf("The demo is at %s\nSign in as %s (a tenant), %s (read-only) or %s (an admin).\n", address, sim.Tenant,
		sim.Reader, sim.Admin)
	err = serveUntil(ctx, listener, both, console.Drain)
	seeding.Wait()
	return errors.Join(err, console.Close())
}

// seedOnce leaves a mark in the data folder first, so that what a person removes stays away and nothing comes twice.
func (c *demoCommand) seedOnce(what string, seed func() error) {
	mark := filepath.Join(c.DataDir, what+"-seeded")
	if _, err := os.Stat(mark); err == nil {
		return
	}
	err := os.WriteFile(mark, nil, 0o600)
	if err == nil {
		err = seed()
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		slog.Warn("the demo goes without its "+what, "error", err)
	}
}
