package handlers

import (
	"errors"
	"net/http"
	"sync/atomic"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
)

// watchedTokens are a caller's tokens, and notice a 403 to any read of one request.
type watchedTokens struct {
	decort.TokenSource
	auth      *auth.Authenticator
	user      string
	forbidden atomic.Bool
}

func (t *watchedTokens) Forbidden(path string) {
	t.auth.NoteForbidden(t.user, path)
	t.forbidden.Store(true)
}

// userGone returns errUserGone if the request's reads were forbidden because the controller has dropped the user.
// They are then signed out, in place of being shown each refusal.
func (s *Server) userGone(r *http.Request) error {
	c, _ := r.Context().Value(callerKey{}).(caller)
	tokens, watched := c.tokens.(*watchedTokens)
	if !watched || !tokens.forbidden.Swap(false) {
		return nil
	}
	_, err := s.identify(r)
	switch {
	case errors.Is(err, errUserGone), errors.Is(err, errSignedOut):
		return err
	default: // the page says what else is wrong
		return nil
	}
}
