package handlers

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/go-chi/chi/v5/middleware"
)

// A trace is what the log says of a request, besides its method and path.
// The query is never logged, as a sign-in's holds a code.
type trace struct{ id, user, job string }

type traceKey struct{}

func traceOf(r *http.Request) *trace { return r.Context().Value(traceKey{}).(*trace) }

func (s *Server) log(r *http.Request) *slog.Logger { return s.Log.With("request", traceOf(r).id) }

// logging gives each request an ID and a line in the log. Those that nobody asked for are logged only for debugging.
func (s *Server) logging(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t, began := &trace{id: strings.ToLower(rand.Text()[:16])}, time.Now()
		w.Header().Set("X-Request-Id", t.id)
		reply := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			level := slog.LevelInfo
			if path := r.URL.Path; fragment(r) == liveFragment || path == "/healthz" || path == "/readyz" ||
				strings.HasPrefix(path, "/static/") {
				level = slog.LevelDebug
			}
			attrs := []slog.Attr{slog.String("request", t.id), slog.String("method", r.Method),
				slog.String("path", r.URL.Path),
				slog.Int("status", reply.Status()), slog.Int64("ms", time.Since(began).Milliseconds()),
				slog.String("address", s.clientAddress(r))}
			if t.user != "" {
				attrs = append(attrs, slog.String("user", t.user))
			}
			if t.job != "" {
				attrs = append(attrs, slog.String("job", t.job))
			}
			s.Log.LogAttrs(r.Context(), level, "request", attrs...)
		}()
		next.ServeHTTP(reply, r.WithContext(context.WithValue(r.Context(), traceKey{}, t)))
	})
}
