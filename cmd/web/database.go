package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"decort-console/internal/app"
	"decort-console/internal/store"
)

const minKeyLength = 16

// databaseFlags say where the console keeps its data.
type databaseFlags struct {
	DataDir     string `default:"data" help:"Folder for the SQLite database and the secret key."`
	DatabaseURL string `name:"database-url" env:"CONSOLE_DATABASE_URL" help:"postgres://… for replicas, or sqlite:FILE for a file outside --data-dir." placeholder:"URL"`
}

func (f databaseFlags) locate(config *app.Config) error {
	config.DataDir = strings.TrimSpace(f.DataDir)
	switch scheme, rest, _ := strings.Cut(strings.TrimSpace(f.DatabaseURL), ":"); strings.ToLower(scheme) {
	case "":
	case "sqlite":
		config.Database = strings.TrimPrefix(rest, "//")
	case "postgres", "postgresql":
		config.Postgres = "postgres:" + rest
	default:
		return errors.New("--database-url must look like postgres://HOST/DATABASE or sqlite:FILE")
	}
	return nil
}

func readSecretKey(config *app.Config) error {
	config.SecretKey = strings.TrimSpace(os.Getenv("CONSOLE_SECRET_KEY"))
	switch {
	case config.SecretKey == "" && config.Postgres != "":
		return errors.New("CONSOLE_SECRET_KEY is required with PostgreSQL, and must be the same on every replica")
	case config.SecretKey != "" && len(config.SecretKey) < minKeyLength:
		return fmt.Errorf("CONSOLE_SECRET_KEY must have at least %d characters", minKeyLength)
	}
	return nil
}

type backupCommand struct {
	databaseFlags `embed:""`
	File          string `arg:"" help:"The file to make. It must not exist yet."`
}

func (c *backupCommand) Run(ctx context.Context) error {
	var config app.Config
	if err := c.locate(&config); err != nil {
		return err
	}
	if config.Postgres != "" {
		return errors.New("--database-url: backup copies an SQLite database; use pg_dump for PostgreSQL")
	}
	if err := store.Backup(ctx, config.SQLiteFile(), c.File); err != nil {
		return err
	}
	fmt.Printf("The backup is in %s. It opens only with this console's secret key, which is not in it.\n", c.File)
	return nil
}
