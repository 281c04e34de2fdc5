// Package app wires the console together, for the command and for the tests alike.
package app

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"decort-console/internal/auth"
	"decort-console/internal/catalog"
	"decort-console/internal/decort"
	"decort-console/internal/handlers"
	"decort-console/internal/jobs"
	"decort-console/internal/resource"
	"decort-console/internal/store"
)

// Config is a console's settings, already checked.
type Config struct {
	DataDir string
	// Database is the SQLite file, if it is not the one in DataDir.
	Database string
	// SecretKey encrypts secrets at rest. If it is empty, one is kept in DataDir.
	SecretKey string

	Controller decort.Config
	Auth       auth.Config
	Timing     jobs.Timing

	PublicURL               url.URL
	TrustedProxies          []netip.Prefix
	SessionIdle, SessionMax time.Duration
	Heartbeat               time.Duration
	// Lists that were read whole are kept for ListKeep, in at most ListMemory bytes for all users together.
	ListKeep   time.Duration
	ListMemory int
	Demo       bool
	Log        *slog.Logger
}

// Defaults is the Config that settings are laid over.
func Defaults() Config {
	return Config{
		Controller:  decort.Config{ReadTimeout: 20 * time.Second},
		Auth:        auth.Config{UsernameClaim: "preferred_username", Trust: time.Minute},
		Timing:      jobs.DefaultTiming,
		SessionIdle: 2 * time.Hour, SessionMax: 24 * time.Hour, Heartbeat: 10 * time.Second,
		ListKeep: 2 * time.Minute, ListMemory: 256 << 20, Log: slog.Default(),
	}
}

// An App is a console whose jobs are running. The caller serves it over HTTP.
type App struct {
	*handlers.Server
	stopJobs    context.CancelFunc
	jobsStopped chan struct{}
}

// Start opens the database and starts running jobs.
func Start(ctx context.Context, config Config) (*App, error) {
	db, err := openStore(ctx, config)
	if err != nil {
		return nil, err
	}
	controller := decort.NewController(config.Controller)
	authenticator := auth.New(config.Auth, controller)
	keyring := auth.NewKeyring(authenticator, db)
	engine := jobs.New(jobs.Config{Store: db, Controller: controller, Planner: catalog.Kinds, Tokens: keyring, Timing: config.Timing, Log: config.Log})
	server, err := handlers.New(handlers.Config{
		Store: db, Controller: controller, Auth: authenticator, Keyring: keyring, Jobs: engine,
		Kinds: catalog.Kinds, Overview: catalog.Overview, Log: config.Log,
		Shelf:     &resource.Shelf{Keep: config.ListKeep, MaxBytes: config.ListMemory},
		PublicURL: config.PublicURL, TrustedProxies: config.TrustedProxies,
		SessionIdle: config.SessionIdle, SessionMax: config.SessionMax, Heartbeat: config.Heartbeat, Demo: config.Demo,
	})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	app := &App{Server: server, stopJobs: stop, jobsStopped: make(chan struct{})}
	go func() {
		defer close(app.jobsStopped)
		engine.Run(running)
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
	return a.Store.Close()
}

func openStore(ctx context.Context, config Config) (*store.Store, error) {
	err := os.MkdirAll(config.DataDir, 0o700)
	if err == nil && config.SecretKey == "" {
		config.SecretKey, err = keptKey(filepath.Join(config.DataDir, "secret.key"))
	}
	if err != nil {
		return nil, fmt.Errorf("--data-dir: %w", err)
	}
	setting := "--database-url"
	if config.Database == "" {
		setting, config.Database = "--data-dir", filepath.Join(config.DataDir, "console.db")
	}
	db, err := store.Open(ctx, config.Database, config.SecretKey)
	if errors.Is(err, store.ErrWrongKey) {
		setting = "CONSOLE_SECRET_KEY, or secret.key in --data-dir"
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", setting, err)
	}
	return db, nil
}

// keptKey reads the key file, making it at the first start.
func keptKey(path string) (string, error) {
	content, err := os.ReadFile(path)
	if key := strings.TrimSpace(string(content)); key != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", err
	}
	key := rand.Text() + rand.Text()
	_, err = file.WriteString(key + "\n")
	return key, errors.Join(err, file.Sync(), file.Close())
}
