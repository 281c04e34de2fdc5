package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// This file has each SQLite connection keep its prepared statements, as PostgreSQL's driver does by itself.
// To parse and plan one of our queries takes longer than to run it.

const (
	keptStatements = 48
	// longestKeptQuery leaves out those with many IDs or rows, which are large and seldom the same twice.
	longestKeptQuery = 2 << 10
)

func openReusing(address string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(address)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(reusingConnector{connector}), nil
}

type reusingConnector struct{ driver.Connector }

func (c reusingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &reusingConn{sqliteConn: conn.(sqliteConn), idle: map[string]sqliteStatement{}}, nil
}

// sqliteConn and sqliteStatement are what database/sql uses of the driver's types.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.StmtExecContext
	driver.StmtQueryContext
	Close() error
}

// A reusingConn needs no lock, as database/sql holds one for each call on a connection or its rows.
type reusingConn struct {
	sqliteConn
	// idle has, by their queries, the statements that are not running.
	idle map[string]sqliteStatement
}

func (c *reusingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	result, err := statement.ExecContext(ctx, args)
	c.putBack(query, statement, err)
	return result, err
}

func (c *reusingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		c.putBack(query, statement, err)
		return nil, err
	}
	return reusingRows{rows, func(err error) { c.putBack(query, statement, err) }}, nil
}

func (c *reusingConn) take(ctx context.Context, query string) (sqliteStatement, error) {
	if statement := c.idle[query]; statement != nil {
		delete(c.idle, query)
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

// putBack keeps a statement that has run well. When there is no room, any other makes way.
func (c *reusingConn) putBack(query string, statement sqliteStatement, failure error) {
	if failure != nil || len(query) > longestKeptQuery || c.idle[query] != nil {
		_ = statement.Close() // it would only repeat the failure
		return
	}
	for other, kept := range c.idle {
		if len(c.idle) < keptStatements {
			break
		}
		delete(c.idle, other)
		_ = kept.Close() // its last run went well
	}
	c.idle[query] = statement
}

func (c *reusingConn) Close() (err error) {
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	clear(c.idle)
	return errors.Join(err, c.sqliteConn.Close())
}

type reusingRows struct {
	driver.Rows
	closed func(error)
}

func (r reusingRows) Close() error {
	err := r.Rows.Close()
	r.closed(err)
	return err
}
