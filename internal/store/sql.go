package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"decort-console/internal/decort"
)

// This file has the helpers through which every query goes, and gets its deadline. The SQL is common to both databases.

// querier is a pool or a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

// storable replaces, in users' text, what PostgreSQL refuses: NUL and broken UTF-8.
func storable(args []any) []any {
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\ufffd"), "\ufffd")
		}
	}
	return args
}

// execute runs a statement and returns the number of rows that it changed.
func execute(ctx context.Context, q querier, query string, args ...any) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	result, err := q.ExecContext(ctx, query, storable(args)...)
	if err != nil {
		return 0, awayIfOverdue(ctx, classify(err))
	}
	return result.RowsAffected()
}

func selectAll[T any](
	ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any,
) ([]T, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	rows, err := q.QueryContext(ctx, query, storable(args)...)
	if err != nil {
		return nil, awayIfOverdue(ctx, classify(err))
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		one, err := scan(rows)
		if err != nil {
			return nil, awayIfOverdue(ctx, err)
		}
		all = append(all, one)
	}
	return all, awayIfOverdue(ctx, classify(rows.Err()))
}

func selectOne[T any](
	ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any,
) (one T, err error) {
	all, err := selectAll(ctx, q, scan, query, args...)
	if err != nil {
		return one, err
	}
	if len(all) == 0 {
		return one, ErrNotFound
	}
	return all[0], nil
}

func scanOne[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// scanJSON reads a row whose one column is a T.
func scanJSON[T any](rows *sql.Rows) (value T, err error) {
	body, err := scanOne[[]byte](rows)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

// asJSON is for plain data, which cannot fail to be encoded.
func asJSON[T any](value T) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// insertAll runs a statement for many rows, a batch at a time. The rows go where it has %s.
func insertAll[T any](ctx context.Context, q querier, statement string, rows []T, columns func(T) []any) error {
	const rowsInBatch = 50
	for batch := range slices.Chunk(rows, rowsInBatch) {
		var c conditions
		for _, row := range batch {
			values := columns(row)
			c.add("(?"+strings.Repeat(", ?", len(values)-1)+")", values...)
		}
		if _, err := execute(ctx, q, fmt.Sprintf(statement, strings.Join(c.clauses, ", ")), c.args...); err != nil {
			return err
		}
	}
	return nil
}

// conditions builds a WHERE clause whose values are all bound.
type conditions struct {
	clauses []string
	args    []any
}

// add appends a clause in which each ? stands for one of args.
func (c *conditions) add(clause string, args ...any) {
	for _, arg := range args {
		clause = strings.Replace(clause, "?", c.bind(arg), 1)
	}
	c.clauses = append(c.clauses, clause)
}

// equal requires a column to have a value, unless that is empty.
func (c *conditions) equal(column, value string) {
	if value != "" {
		c.add(column+" = ?", value)
	}
}

// oneOf requires a column to have one of some values.
func oneOf[T ~string](c *conditions, column string, values []T) {
	c.add(column + " IN " + bindAll(c, values))
}

func bindAll[T ~string](c *conditions, values []T) string {
	bound := make([]string, len(values))
	for i, value := range values {
		bound[i] = c.bind(string(value))
	}
	return "(" + strings.Join(bound, ", ") + ")"
}

// among requires a column to have one of some IDs. Being numbers, they need no binding, and so may be very many.
func (c *conditions) among(column string, ids []decort.ID) {
	listed := []string{"NULL"}
	for _, id := range ids {
		listed = append(listed, id.String())
	}
	c.add(column + " IN (" + strings.Join(listed, ", ") + ")")
}

func (c *conditions) bind(arg any) string {
	c.args = append(c.args, arg)
	return "$" + strconv.Itoa(len(c.args))
}

func (c *conditions) clone() *conditions {
	return &conditions{slices.Clone(c.clauses), slices.Clone(c.args)}
}

func (c *conditions) where() string {
	if len(c.clauses) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(c.clauses, " AND ")
}

var likeEscapes = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// containing is a pattern for LIKE ? ESCAPE '\'.
func containing(text string) string { return "%" + likeEscapes.Replace(strings.ToLower(text)) + "%" }

func nullable(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func now() int64 { return time.Now().UnixMilli() }
