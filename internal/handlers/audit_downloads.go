package handlers

import (
	"context"
	"net/http"

	"decort-console/internal/sheet"
	"decort-console/internal/store"
)

// sendAudited sends a file only once that is on record, and then records whether all of it went.
func (s *Server) sendAudited(
	w http.ResponseWriter, r *http.Request, entry store.AuditEntry, sendFile func(http.ResponseWriter) error,
) error {
	entry.Actor, entry.Event, entry.Mode = callerOf(r).actor, store.Downloaded, envOf(r).Mode
	id, err := s.Store.BeginAudit(r.Context(), entry)
	if err != nil {
		return err
	}
	outcome := store.CutShort // which stands if sendFile aborts the handler
	defer func() {
		if err := s.Store.EndAudit(context.WithoutCancel(r.Context()), id, outcome); err != nil {
			s.log(r).Warn("recording how a download ended", "error", err)
		}
	}()
	watched := &watchedWriter{ResponseWriter: w}
	if err := sendFile(watched); err != nil {
		outcome = store.Failed
		return err
	}
	if !watched.broken {
		outcome = store.Succeeded
	}
	return nil
}

// A watchedWriter notices that a part of the reply could not be sent.
type watchedWriter struct {
	http.ResponseWriter
	broken bool
}

func (w *watchedWriter) Write(p []byte) (int, error) {
	n, err := w.ResponseWriter.Write(p)
	w.broken = w.broken || err != nil
	return n, err
}

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (s *Server) exportListAudited(w http.ResponseWriter, r *http.Request, l listRequest) error {
	kind := l.kind.About().Slug
	return s.sendAudited(w, r, store.AuditEntry{Kind: kind, Subject: kind + "." + l.format, Detail: l.format},
		func(w http.ResponseWriter) error { return s.exportList(w, r, l) })
}

func (s *Server) sendSheetAudited(w http.ResponseWriter, r *http.Request, name string, rows [][]sheet.Cell) error {
	return s.sendAudited(w, r, store.AuditEntry{Subject: name + "." + formatOf(r), Detail: formatOf(r)},
		func(w http.ResponseWriter) error { return sendSheet(w, r, name, rows) })
}
