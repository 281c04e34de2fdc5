package auth

import (
	"maps"
	"sync"
	"time"

	"decort-console/internal/decort"
)

// A standing is what the controller last made of a user, whichever token they had. It only decides which call checks
// their next token, and never vouches for one.
type standing struct {
	decort.Standing
	// forbidden has the endpoints whose 403 has already led to a check.
	forbidden map[string]bool
}

type standings struct {
	mu     sync.Mutex
	byUser map[string]standing
}

func (ss *standings) last(user string) decort.Standing {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return ss.byUser[user].Standing
}

func (ss *standings) keep(user string, found decort.Standing) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.byUser == nil {
		ss.byUser = map[string]standing{}
	}
	maps.DeleteFunc(ss.byUser, func(_ string, old standing) bool { return time.Since(old.ProbedAt) > longestMemory })
	kept := standing{Standing: found, forbidden: ss.byUser[user].forbidden}
	if kept.forbidden == nil {
		kept.forbidden = map[string]bool{}
	}
	ss.byUser[user] = kept
}

func (ss *standings) forget(user string) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	delete(ss.byUser, user)
}

// noteForbidden reports whether an endpoint has not refused the user before.
func (ss *standings) noteForbidden(user, path string) bool {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	known, ok := ss.byUser[user]
	if !ok || known.forbidden[path] {
		return false
	}
	known.forbidden[path] = true
	return true
}

// NoteForbidden is told that the controller has answered a user's call with a 403, as it does to all calls of a user
// who has been deleted. The next Identify asks it again, unless that endpoint has refused them before.
func (a *Authenticator) NoteForbidden(user, path string) {
	if a.standings.noteForbidden(user, path) {
		a.answers.distrust(user)
	}
}

// NoteAdminWish is told that a tenant wants admin mode. The next Identify probes for the right, unless one just has.
func (a *Authenticator) NoteAdminWish(user string) {
	if time.Since(a.standings.last(user).ProbedAt) > a.config.Trust {
		a.standings.forget(user)
		a.answers.distrust(user)
	}
}
