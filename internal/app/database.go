package app

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"decort-console/internal/store"
)

// SQLiteFile is where the database is, unless it is in PostgreSQL.
func (c Config) SQLiteFile() string {
	return cmp.Or(c.Database, filepath.Join(c.DataDir, "console.db"))
}

// openStore's errors name the setting at fault.
func openStore(ctx context.Context, config Config) (db *store.Store, err error) {
	if config.Postgres != "" {
		db, err = store.OpenPostgres(ctx, config.Postgres, config.SecretKey)
	} else {
		if err = os.MkdirAll(config.DataDir, 0o700); err == nil && config.SecretKey == "" {
			config.SecretKey, err = keptKey(filepath.Join(config.DataDir, "secret.key"))
		}
		if err != nil {
			return nil, fmt.Errorf("--data-dir: %w", err)
		}
		db, err = store.OpenSQLite(ctx, config.SQLiteFile(), config.SecretKey)
	}
	switch {
	case err == nil:
		return db, nil
	case errors.Is(err, store.ErrWrongKey):
		return nil, fmt.Errorf("CONSOLE_SECRET_KEY, or secret.key in --data-dir: %w", err)
	case config.Postgres+config.Database != "":
		return nil, fmt.Errorf("--database-url: %w", err)
	}
	return nil, fmt.Errorf("--data-dir: %w", err)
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
