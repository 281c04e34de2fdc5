package e2e

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
)

// rewriting is a proxy that replaces some text in the replies of one method.
func rewriting(next http.Handler, method, from, to string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, method) {
			next.ServeHTTP(w, r)
			return
		}
		reply := httptest.NewRecorder()
		next.ServeHTTP(reply, r)
		maps.Copy(w.Header(), reply.Header())
		w.WriteHeader(reply.Code)
		_, _ = io.WriteString(w, strings.ReplaceAll(reply.Body.String(), from, to)) // the console may be gone
	})
}
