package handlers

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/form"
)

// This file tells a script which of its parameters had no effect, such as a misspelt filter.
// All count as ignored until a handler says that it heeds them.

const (
	ignoredHeader = "X-Ignored-Parameters"
	// A proxy refuses a reply whose headers are long.
	maxIgnored, maxIgnoredName = 16, 40
)

// ignoredJSON is added to any JSON reply that is not an error, if there is something to name.
type ignoredJSON struct {
	Ignored []string `json:"ignored,omitempty"`
}

// unheeded has the names that nothing has taken yet, and keeps the reply's header up to date with them.
type unheeded struct {
	query, body []string
	reply       http.Header
}

type unheededKey struct{}

func (s *Server) namingIgnored(next http.Handler) http.Handler {
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		if !isAPI(r) {
			next.ServeHTTP(w, r)
			return nil
		}
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return err
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		names := &unheeded{query: slices.Collect(maps.Keys(r.URL.Query())), body: form.JSONKeys(body), reply: w.Header()}
		names.setHeader()
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), unheededKey{}, names)))
		return nil
	})
}

func (u *unheeded) setHeader() {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(u.query, u.body))))
	names = names[:min(len(names), maxIgnored)]
	for i, name := range names {
		letters := []rune(name)
		names[i] = url.QueryEscape(string(letters[:min(len(letters), maxIgnoredName)]))
	}
	u.reply.Del(ignoredHeader)
	if len(names) > 0 {
		u.reply.Set(ignoredHeader, strings.Join(names, ", "))
	}
}

// heed says that the handler goes by these parameters of the query.
func heed(r *http.Request, names ...string) {
	if u, ok := r.Context().Value(unheededKey{}).(*unheeded); ok {
		u.query = slices.DeleteFunc(u.query, func(name string) bool { return slices.Contains(names, name) })
		u.setHeader()
	}
}

// heedFields is heed for a form that has read the query.
func heedFields(r *http.Request, f *form.Form) {
	for _, field := range f.Fields() {
		heed(r, field.Name)
	}
}

// heedBody is heed for the fields of the body.
func heedBody(r *http.Request, heeded func(name string) bool) {
	if u, ok := r.Context().Value(unheededKey{}).(*unheeded); ok {
		u.body = slices.DeleteFunc(u.body, heeded)
		u.setHeader()
	}
}

// heedInput is heedBody for a handler that takes or refuses all of its input. A null gives no input.
func heedInput(r *http.Request, input url.Values) {
	given := map[string]bool{}
	for name := range input {
		outermost, _, _ := strings.Cut(name, ".")
		given[name], given[outermost] = true, true
	}
	heedBody(r, func(name string) bool { return given[name] })
}

// ignoreInBody takes back heedInput for a field that turns out not to matter.
func ignoreInBody(r *http.Request, name string) {
	if u, ok := r.Context().Value(unheededKey{}).(*unheeded); ok {
		u.body = append(u.body, name)
		u.setHeader()
	}
}

// withIgnored adds to a JSON object what the reply's header names.
func withIgnored(object []byte, reply http.Header) ([]byte, error) {
	listed := reply.Get(ignoredHeader)
	if listed == "" {
		return object, nil
	}
	var addition ignoredJSON
	for escaped := range strings.SplitSeq(listed, ", ") {
		name, _ := url.QueryUnescape(escaped) // setHeader has escaped it
		addition.Ignored = append(addition.Ignored, name)
	}
	added, err := json.Marshal(addition)
	if err != nil || string(object) == "{}" {
		return added, err
	}
	return slices.Concat(object[:len(object)-1], []byte(","), added[1:]), nil
}
