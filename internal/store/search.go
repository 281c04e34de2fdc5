package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// This file finds rows by a part of a name, in a time that does not grow with their table. There are two ways. A scan
// from the newest row is quick if many rows match. A look-up in name_suffixes, and from there in an index of the
// table, is quick if few names do.

const (
	// suffixLength is where the migrations cut a suffix.
	suffixLength = 32
	// firstSample is how many rows are read first, to choose between the two ways.
	firstSample = 128
	// mostGrowth bounds a sample's size against the one before.
	mostGrowth = 64
	// rowsPerName is how many rows a scan reads in the time that it takes to look one name up.
	rowsPerName = 8
)

// A term asks that a column contain a text, in any case, or that idColumn be the id.
type term struct {
	text, id string
	// column is in lower case. It leads the index, as idColumn leads idIndex. A term need not have those two.
	column, index     string
	idColumn, idIndex string
}

// numberedID is the ID in a text such as #102, and is empty for any other.
func numberedID(text string) string {
	if id, numbered := strings.CutPrefix(text, "#"); numbered {
		return strings.TrimSpace(id)
	}
	return ""
}

// A search is a query of a table that may have terms.
type search struct {
	table, key string
	// order has the columns by which rows are listed, each descending. The key is the last.
	order  []string
	filter *conditions
	// terms has the most selective first.
	terms []term
}

func (t term) matches(c *conditions) string {
	clause := t.column + ` LIKE ` + c.bind(containing(t.text)) + ` ESCAPE '\'`
	if t.idColumn == "" {
		return clause
	}
	return `(` + clause + ` OR ` + t.idColumn + ` = ` + c.bind(t.id) + `)`
}

// suffixMatches is true of the rows of name_suffixes that start as the text does.
func (t term) suffixMatches(c *conditions) string {
	start := strings.ToLower(t.text)
	start = strings.ToValidUTF8(start[:min(len(start), suffixLength)], "")
	end := start + strings.Repeat(string(unicode.MaxRune), suffixLength)
	return `suffix BETWEEN ` + c.bind(start) + ` AND ` + c.bind(end)
}

// conditions has the filter, and each term but the one given.
func (q search) conditions(except term) *conditions {
	c := q.filter.clone()
	for _, t := range q.terms {
		if t != except {
			c.add(t.matches(c))
		}
	}
	return c
}

func (q search) newestFirst() string { return strings.Join(q.order, " DESC, ") + " DESC" }

// searchPage returns the query for the columns of one page of rows.
func (s *Store) searchPage(ctx context.Context, q search, columns string, limit, offset int) (string, []any, error) {
	indexed, _, err := s.chooseTerm(ctx, q, limit+offset)
	if err != nil {
		return "", nil, err
	}
	c, order := q.conditions(indexed), ` ORDER BY `+q.newestFirst()
	page := order + ` LIMIT ` + c.bind(limit) + ` OFFSET ` + c.bind(offset)
	from := `SELECT ` + columns + ` FROM ` + q.table
	if indexed == (term{}) {
		return from + c.where() + page, c.args, nil
	}
	found := s.lookUp(q, indexed, c, order, limit+offset)
	return from + ` WHERE ` + q.key + ` IN (SELECT ` + q.key + ` FROM ` + found + page + `)` + order, c.args, nil
}

// searchCount counts rows, but stops at most.
func (s *Store) searchCount(ctx context.Context, q search, most int) (int, error) {
	if len(q.terms) == 0 {
		return count(ctx, s.readers, q.table, q.filter, most)
	}
	indexed, matched, err := s.chooseTerm(ctx, q, most)
	if indexed == (term{}) || err != nil {
		return min(matched, most), err
	}
	c := q.conditions(indexed)
	found := s.lookUp(q, indexed, c, "", most)
	return count(ctx, s.readers, found, &conditions{args: c.args}, most)
}

// chooseTerm returns the term to look up. If a scan is the quicker way to the wanted number of rows, it returns none,
// and how many rows it saw match. It samples further each time, so that choosing costs about as much as the better way.
func (s *Store) chooseTerm(ctx context.Context, q search, wanted int) (indexed term, matched int, err error) {
	if len(q.terms) == 0 {
		return term{}, 0, nil
	}
	withMargin := wanted + wanted/3
	for size := max(firstSample, withMargin); ; {
		newest, err := s.sampleNewest(ctx, q, size)
		if newest.rows < size || newest.matches >= wanted || err != nil {
			return term{}, newest.matches, err
		}
		// This is how far a scan would read, if older rows match as often.
		size = min(max(size*withMargin/(newest.matches+1), size*2), size*mostGrowth)
		for _, t := range q.terms {
			c := &conditions{}
			c.add(t.suffixMatches(c))
			names, err := count(ctx, s.readers, "name_suffixes", c, size/rowsPerName)
			if names < size/rowsPerName || err != nil {
				return t, 0, err
			}
		}
	}
}

// A sample counts some rows that pass a search's filter, and those of them that match its terms.
type sample struct{ rows, matches int }

func (s *Store) sampleNewest(ctx context.Context, q search, size int) (sample, error) {
	c := q.filter.clone()
	var matches []string
	for _, t := range q.terms {
		matches = append(matches, t.matches(c))
	}
	query := fmt.Sprintf(`SELECT count(*), count(*) FILTER (WHERE matches)
		FROM (SELECT %s AS matches FROM %s%s ORDER BY %s LIMIT %s) AS newest`,
		strings.Join(matches, " AND "), q.table, c.where(), q.newestFirst(), c.bind(size))
	return selectOne(ctx, s.readers, func(rows *sql.Rows) (counted sample, err error) {
		err = rows.Scan(&counted.rows, &counted.matches)
		return counted, err
	}, query, c.args...)
}

// lookUp returns a subquery for the order columns of the rows that match t and c. It has at least the first of them in
// the given order, which may be empty, up to the wanted number.
func (s *Store) lookUp(q search, t term, c *conditions, order string, wanted int) string {
	columns, limit := strings.Join(q.order, ", "), ` LIMIT `+c.bind(wanted)
	like := ` LIKE ` + c.bind(containing(t.text)) + ` ESCAPE '\'`
	// rowsWith finds the rows whose column is one of some values, which a query gives under the name "name".
	rowsWith := func(column, index, values string, others []string) string {
		rest := strings.Join(slices.Concat([]string{""}, c.clauses, others), " AND ")
		if s.postgres == nil {
			return fmt.Sprintf(
				`SELECT * FROM (SELECT %s FROM %s INDEXED BY %s WHERE %s IN (SELECT +name FROM (%s))%s%s)`,
				columns, q.table, index, column, values, rest, order+limit)
		}
		// PostgreSQL takes no hint, but only that index serves a range of the column in the column's order.
		return fmt.Sprintf(`SELECT one.* FROM (SELECT DISTINCT name FROM (%[4]s) AS named) AS named, LATERAL (
			SELECT %[1]s FROM %[2]s WHERE %[3]s BETWEEN named.name AND named.name%[5]s ORDER BY %[3]s DESC, %[6]s) AS one`,
			columns, q.table, column, values, rest, q.newestFirst()+limit)
	}
	names := `SELECT name FROM name_suffixes JOIN names ON names.id = name_id WHERE ` + t.suffixMatches(c) +
		` AND name` + like
	found := rowsWith(t.column, t.index, names, nil)
	if t.idColumn != "" {
		id := `SELECT CAST(` + c.bind(t.id) + ` AS TEXT) AS name`
		found += ` UNION ALL ` + rowsWith(t.idColumn, t.idIndex, id, []string{t.column + ` NOT` + like})
	}
	return `(` + found + `) AS found`
}
