package sim

import (
	_ "embed"
	"html/template"
	"net/http"
)

//go:embed pages.html
var pagesSource string

var pages = template.Must(template.New("").Parse(pagesSource))

func showPage(w http.ResponseWriter, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	// Set here too, so that it replaces the policy of a console that serves the simulator beside itself.
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	_ = pages.ExecuteTemplate(w, name, data) // the client may be gone
}
