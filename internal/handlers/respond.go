package handlers

import (
	"encoding/json"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"decort-console/internal/views"
)

// fragmentHeader is sent by our script when it wants part of a page.
const fragmentHeader = "X-Fragment"

// What the script may ask for.
const (
	// liveFragment is a page's content, fetched with nobody asking. It does not count as use of the session.
	liveFragment = "live"
	// laterFragment is a part that follows its page, as it may take long.
	laterFragment   = "later"
	panelFragment   = "panel"
	optionsFragment = "options"
	paletteFragment = "palette"
)

func fragment(r *http.Request) string { return r.Header.Get(fragmentHeader) }

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

func envOf(r *http.Request) *views.Env { return views.EnvOf(r.Context()) }

// page sends content inside the frame, or alone if the script asked for it.
func (s *Server) page(
	w http.ResponseWriter, r *http.Request, status int, frame views.Frame, content templ.Component,
) error {
	if err := s.userGone(r); err != nil {
		return err
	}
	if fragment(r) != "" {
		return render(w, r, status, content)
	}
	if len(envOf(r).FilterFaults) > 0 && status == http.StatusOK {
		status = http.StatusUnprocessableEntity
	}
	return render(w, r, status, s.framed(r, frame, content))
}

func (s *Server) framed(r *http.Request, frame views.Frame, content templ.Component) templ.Component {
	if envOf(r).User != "" {
		frame.Running, _ = s.running(r) // a page is of use without them
		frame.Unread, _ = s.unread(r)
	}
	return views.Page(frame, content)
}

// render buffers the page, so that a failure can still become an error page.
func render(w http.ResponseWriter, r *http.Request, status int, component templ.Component) error {
	html := templ.GetBuffer()
	defer templ.ReleaseBuffer(html)
	if err := component.Render(r.Context(), html); err != nil {
		return err
	}
	return send(w, status, "text/html; charset=utf-8", html.Bytes())
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) error {
	body, err := json.Marshal(value)
	if err == nil {
		body, err = withIgnored(body, w.Header())
	}
	if err != nil {
		return err
	}
	return send(w, status, "application/json", append(body, '\n'))
}

func send(w http.ResponseWriter, status int, mediaType string, body []byte) error {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", mediaType)
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // if the client has gone, there is nobody to tell
	return nil
}

// redirect sends the browser to one of our own paths.
func (s *Server) redirect(w http.ResponseWriter, r *http.Request, path string) error {
	http.Redirect(w, r, envOf(r).Base+path, http.StatusSeeOther)
	return nil
}
