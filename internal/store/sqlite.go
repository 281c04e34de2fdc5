package store

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"

	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

func sqliteAddress(path string) string {
	return "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?_pragma=busy_timeout(5000)"
}

// createPrivate makes a file that only its owner can read. SQLite gives its other files the same mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// OpenSQLite opens or creates the database at path.
func OpenSQLite(ctx context.Context, path, secretKey string) (s *Store, err error) {
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	s = &Store{}
	if s.writer, err = openReusing(
		sqliteAddress(path) + "&_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
			"&_pragma=foreign_keys(1)&_pragma=secure_delete(1)"); err != nil {
		return nil, err
	}
	s.writer.SetMaxOpenConns(1)
	if s.readers, err = openReusing(sqliteAddress(path) + "&_pragma=query_only(1)"); err != nil {
		return nil, errors.Join(err, s.writer.Close())
	}
	s.readers.SetMaxOpenConns(4)
	s.readers.SetMaxIdleConns(4)
	if err := s.prepare(ctx, goose.DialectSQLite3, "sqlite", secretKey); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// sqliteFull counts a failed write too, which is how a quota or a limit on file size shows.
func sqliteFull(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && (failure.Code() == codes.SQLITE_FULL || failure.Code() == codes.SQLITE_IOERR_WRITE ||
		failure.Code() == codes.SQLITE_IOERR_SHMSIZE)
}

// sqliteBusy is true if another program has kept the database locked.
func sqliteBusy(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	return ok && failure.Code()&0xff == codes.SQLITE_BUSY // the higher bits say why
}
