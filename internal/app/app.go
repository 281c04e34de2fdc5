// Package app wires the console together, for the command and for the tests alike.
package app

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"decort-console/internal/collector"
	"decort-console/internal/scheduler"

	"decort-console/internal/auth"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/handlers"
	"decort-console/internal/jobs"
	"decort-console/internal/metrics"
	"decort-console/internal/notify"
	"decort-console/internal/resource"
	"decort-console/internal/submit"
)

// Config is a console's settings, already checked.
type Config struct {
	DataDir string
	// Database is the SQLite file, if it is not the one in DataDir. Postgres is a URL, and takes the place of both.
	Database, Postgres string
	// SecretKey encrypts secrets at rest. If it is empty, which it may not be with Postgres, one is kept in DataDir.
	SecretKey string

	Controller decort.Config
	Auth       auth.Config
	Timing     jobs.Timing
	Notify     notify.Settings
	History    collector.Settings
	// Now is the clock by which jobs fall due and stop waiting.
	Now func() time.Time

	PublicURL               url.URL
	TrustedProxies          []netip.Prefix
	SessionIdle, SessionMax time.Duration
	Heartbeat               time.Duration
	// GraphsURL leads from a VM to the operator's graphs of it. It may be empty.
	GraphsURL string
	// Lists that were read whole are kept for ListKeep, in at most ListMemory bytes for all users together.
	ListKeep   time.Duration
	ListMemory int
	// These limit each user.
	MaxJobs, MaxStreams int
	Demo                bool
	Log                 *slog.Logger
}

// Defaults is the Config that settings are laid over.
func Defaults() Config {
	return Config{
		Controller:  decort.Config{ReadTimeout: 20 * time.Second},
		Auth:        auth.Config{UsernameClaim: "preferred_username", Trust: time.Minute},
		Timing:      jobs.DefaultTiming,
		Notify:      notify.Settings{Timing: notify.DefaultTiming},
		History:     collector.Settings{Every: 15 * time.Minute, Zone: time.UTC},
		Now:         time.Now,
		SessionIdle: 2 * time.Hour, SessionMax: 24 * time.Hour, Heartbeat: 10 * time.Second,
		ListKeep: 2 * time.Minute, ListMemory: 256 << 20, MaxJobs: 2500, MaxStreams: 256, Log: slog.Default(),
	}
}

// An App is a console whose jobs are running. The caller serves it over HTTP.
type App struct {
	*handlers.Server
	// Metrics is for a listener of its own.
	Metrics     http.Handler
	stopJobs    context.CancelFunc
	jobsStopped chan struct{}
}

// Start opens the database and starts running jobs.
func Start(ctx context.Context, config Config) (*App, error) {
	db, err := openStore(ctx, config)
	if err != nil {
		return nil, err
	}
	counted := metrics.New()
	config.Controller.Observe = counted.ObserveCall
	controller := decort.NewController(config.Controller)
	config.Auth.Offline = true
	authenticator := auth.New(config.Auth, controller)
	keyring := auth.NewKeyring(authenticator, db, config.Log)
	engine := jobs.New(jobs.Config{Store: db, Controller: controller, Tokens: keyring,
		Planner: submit.Planner{Store: db, Kinds: catalog.Kinds},
		Timing:  config.Timing,
		Now:     config.Now, Log: config.Log})
	changes := &submit.Service{Store: db, Controller: controller, Kinds: catalog.Kinds, Announce: engine.Announce,
		MaxUnfinished: config.MaxJobs, Late: config.Timing.Late, ApprovalTime: config.Timing.Approval,
		Now: config.Now}
	notifier := notify.New(notify.Config{Settings: config.Notify, Store: db, PublicURL: config.PublicURL,
		Sweep: config.Timing.Sweep, Drain: config.Timing.Drain, Now: config.Now, Log: config.Log})
	repeater := &scheduler.Service{Store: db, Changes: changes, Auth: authenticator, Keyring: keyring, Now: config.Now,
		Log: config.Log}
	historian := &collector.Service{Settings: config.History, Store: db, Controller: controller, Keyring: keyring,
		Clock: config.Now, Log: config.Log}
	server, err := handlers.New(handlers.Config{
		Store: db, Controller: controller, Auth: authenticator, Keyring: keyring, Jobs: engine, Changes: changes,
		Kinds: catalog.Kinds, Overview: catalog.Overview, Users: catalog.Users, Log: config.Log,
		Notify: notifier, Scheduler: repeater, Collector: historian, CheckCloudInit: catalog.CheckCloudInit,
		Holders:   catalog.Holders,
		Graphs:    catalog.GraphsLink(config.GraphsURL),
		Lists:     resource.NewListCache(config.ListKeep, config.ListMemory),
		PublicURL: config.PublicURL, TrustedProxies: config.TrustedProxies,
		SessionIdle: config.SessionIdle, SessionMax: config.SessionMax, Heartbeat: config.Heartbeat,
		MaxStreams: config.MaxStreams, Demo: config.Demo,
	})
	if err == nil {
		err = engine.HoldRestored(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	app := &App{Server: server, Metrics: counted.Handler(db, server.OpenStreams), stopJobs: stop,
		jobsStopped: make(chan struct{})}
	go func() {
		defer close(app.jobsStopped)
		var chores sync.WaitGroup
		chores.Go(func() { keyring.KeepAlive(running, min(config.Timing.Sweep, time.Second)) })
		chores.Go(func() { notifier.Run(running) })
		chores.Go(func() { repeater.Run(running, min(config.Timing.Sweep, time.Second)) })
		chores.Go(func() { historian.Run(running, min(config.Timing.Sweep, time.Second)) })
		engine.Run(running)
		chores.Wait()
	}()
	return app, nil
}

// Drain ends the streams and lets calls in flight finish. Jobs accepted after it run at the next start.
func (a *App) Drain() {
	a.EndStreams()
	a.stopJobs()
	<-a.jobsStopped
}

// Close drains the console and closes its database.
func (a *App) Close() error {
	a.Drain()
	a.Keyring.Close()
	return a.Store.Close()
}
