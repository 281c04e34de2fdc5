package handlers

import "net/http"

func (s *Server) health(w http.ResponseWriter, _ *http.Request) error {
	return writeJSON(w, http.StatusOK, struct {
		Status string `json:"status"`
	}{"ok"})
}

// ready does not ask the controller: the console is of use without it, if only to say that it is down.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) error {
	if s.draining.Err() != nil || s.Store.Ready(r.Context()) != nil {
		return errNotReady
	}
	return s.health(w, r)
}
