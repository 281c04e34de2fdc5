package store

import (
	"context"
	"database/sql"

	"decort-console/internal/job"
)

// rememberUser lets Namesakes find a user who could be told something.
func rememberUser(ctx context.Context, tx *sql.Tx, user string) error {
	for _, login := range job.LoginsOf(user) {
		_, err := execute(ctx, tx, `INSERT INTO known_users (login, name) VALUES ($1, $2) ON CONFLICT DO NOTHING`,
			login, user)
		if err != nil {
			return err
		}
	}
	return nil
}

// Namesakes lists the known users who share a login with any of some users. They may be other people.
func (s *Store) Namesakes(ctx context.Context, users []string) ([]string, error) {
	var logins []string
	for _, user := range users {
		logins = append(logins, job.LoginsOf(user)...)
	}
	if len(logins) == 0 {
		return nil, nil
	}
	c := &conditions{}
	oneOf(c, "login", logins)
	return selectAll(ctx, s.readers, scanOne[string], `SELECT DISTINCT name FROM known_users`+c.where(), c.args...)
}
