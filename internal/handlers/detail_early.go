package handlers

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"decort-console/internal/views"
)

// pageInTwoParts is page for content whose top is known before the rest has been read. A browser gets that top at
// once, and the whole in the same reply. So the caller must have made the read that decides the page's status.
func (s *Server) pageInTwoParts(
	w http.ResponseWriter, r *http.Request, frame views.Frame, early templ.Component,
	readWhole func() (templ.Component, error),
) error {
	if !drawsAsItComes(r) {
		whole, err := readWhole()
		if err != nil {
			return err
		}
		return s.page(w, r, http.StatusOK, frame, whole)
	}
	late := templ.ComponentFunc(func(ctx context.Context, out io.Writer) error {
		whole, err := readWhole()
		if err := cmp.Or(s.userGone(r), err); err != nil { // the status has been sent
			refused := s.refusalFor(r, err)
			whole = views.ErrorPage(refused.status, refused.Failure, true)
		}
		return whole.Render(ctx, out)
	})
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("X-Accel-Buffering", "no")
	_ = s.framed(r, frame, views.InTwoParts(early, late)).Render(r.Context(), w) // it fails if the client has gone
	return nil
}

// drawsAsItComes is true of a browser that opens a page. Between one page's tabs it is not: the top is on the screen
// already, and stays there with its buttons until the next tab is ready.
func drawsAsItComes(r *http.Request) bool {
	from, err := url.Parse(r.Referer())
	samePage := err == nil && from.Path == envOf(r).Base+r.URL.Path
	return fragment(r) == "" && strings.Contains(r.Header.Get("Accept"), "text/html") && !samePage
}
