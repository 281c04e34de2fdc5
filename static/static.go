// Package static embeds and serves the console's styles, scripts and icons. There is no build
// step: the files in css and js are joined, in the order of their names, at start-up.
package static

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"strings"
	"sync"
)

//go:embed css js reference.css logo.svg third_party/htmx.min.js third_party/icons.svg
var files embed.FS

type asset struct {
	mediaType, version string
	plain              []byte
	gzipped            func() []byte
}

var assets = map[string]asset{
	"console.css":           join("text/css; charset=utf-8", "css/*.css"),
	"console.js":            join("text/javascript; charset=utf-8", "third_party/htmx.min.js", "js/*.js"),
	"reference.css":         join("text/css; charset=utf-8", "reference.css"),
	"logo.svg":              join("image/svg+xml", "logo.svg"),
	"third_party/icons.svg": join("image/svg+xml", "third_party/icons.svg"),
}

func join(mediaType string, patterns ...string) asset {
	var plain []byte
	for _, pattern := range patterns {
		names, _ := fs.Glob(files, pattern) // the patterns are well-formed
		for _, name := range names {
			content, _ := files.ReadFile(name) // it is embedded
			plain = append(append(plain, content...), '\n')
		}
	}
	sum := sha256.Sum256(plain)
	return asset{mediaType: mediaType, version: hex.EncodeToString(sum[:4]), plain: plain,
		gzipped: sync.OnceValue(func() []byte {
			var packed bytes.Buffer // writing to it cannot fail
			packer := gzip.NewWriter(&packed)
			_, _ = packer.Write(plain)
			_ = packer.Close()
			return packed.Bytes()
		})}
}

// Path is an asset's address. It changes with the content, so browsers may keep it for ever.
func Path(name string) string { return "/static/" + name + "?v=" + assets[name].version }

// Serve serves the addresses that Path gives.
func Serve(w http.ResponseWriter, r *http.Request) {
	a, ok := assets[strings.TrimPrefix(r.URL.Path, "/static/")]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", a.mediaType)
	w.Header().Set("Vary", "Accept-Encoding")
	if r.URL.Query().Get("v") == a.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	body := a.plain
	if strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		body = a.gzipped()
	}
	_, _ = w.Write(body) // the client may be gone
}
