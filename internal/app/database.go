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

var errKeyLost = errors.New("secret.key is missing or empty, and the database opens only with the key that it was " +
	"made with; put that file back, or set CONSOLE_SECRET_KEY")

// SQLiteFile is where the database is, unless it is in PostgreSQL.
func (c Config) SQLiteFile() string {
	return cmp.Or(c.Database, filepath.Join(c.DataDir, "console.db"))
}

// openStore's errors name the setting at fault.
func openStore(ctx context.Context, config Config) (db *store.Store, err error) {
	if config.Postgres != "" {
		db, err = store.OpenPostgres(ctx, config.Postgres, config.SecretKey)
	} else {
		err = os.MkdirAll(config.DataDir, 0o700)
		if err == nil && config.SecretKey == "" {
			config.SecretKey, err = keptKey(filepath.Join(config.DataDir, "secret.key"), config.SQLiteFile())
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

// keptKey reads the key file. It makes one only while there is no database, which a new key could not open.
func keptKey(path, database string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if key := strings.TrimSpace(string(content)); key != "" {
		return key, nil
	}
	existing, err := os.Stat(database)
	if err == nil && existing.Size() > 0 {
		return "", errKeyLost
	}
	key := rand.Text() + rand.Text()
	return key, writeDurably(path, key+"\n")
}

// writeDurably returns once the file is on the disk, so that no crash leaves a database without its key.
func writeDurably(path, content string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = folder.Sync() // Windows cannot sync a folder
	return folder.Close()
}
