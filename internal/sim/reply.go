package sim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// A refusal is an error status with the body that the controller gives it.
type refusal struct {
	status  int
	message string
	plain   bool // the body is bare text or HTML, not a JSON string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) error {
	return &refusal{status: status, message: fmt.Sprintf(format, args...)}
}

func badRequest(format string, args ...any) error {
	return refuse(http.StatusBadRequest, format, args...)
}
func forbidden(format string, args ...any) error {
	return refuse(http.StatusForbidden, format, args...)
}
func notFound(format string, args ...any) error { return refuse(http.StatusNotFound, format, args...) }
func conflict(format string, args ...any) error { return refuse(http.StatusConflict, format, args...) }

func statusOf(err error) int {
	if err == nil {
		return http.StatusOK
	}
	if r, ok := errors.AsType[*refusal](err); ok {
		return r.status
	}
	return http.StatusInternalServerError
}

// Replies that are not plain JSON with status 200.
type (
	// raw is sent as it is.
	raw string
	// accepted is 202: saved, and in effect from the next start.
	accepted struct{}
	// stream writes a gzip download after the cloud is unlocked.
	stream func(w io.Writer) error
)

// A response is an encoded reply.
type response struct {
	status int
	body   []byte
	json   bool
	stream stream
	drop   bool  // close the connection instead
	cutAt  int64 // close the connection after this much of the stream
}

func encode(reply any, err error) response {
	status := statusOf(err)
	if r, ok := errors.AsType[*refusal](err); ok && r.plain {
		reply = raw(r.message)
	} else if err != nil {
		reply = err.Error()
	}
	switch r := reply.(type) {
	case raw:
		return response{status: status, body: []byte(r)}
	case stream:
		return response{status: status, stream: r}
	case accepted:
		status, reply = http.StatusAccepted, false
	}
	body, err := json.Marshal(reply)
	if err != nil {
		return encode(nil, err)
	}
	return response{status: status, body: body, json: true}
}

// python spells JSON as the controller does for a client that did not ask for JSON.
var python = strings.NewReplacer("true", "True", "false", "False", "null", "None", `{"`, "{u'", `,"`, ", u'", `:"`,
	": u'", `"`, "'")

func (out response) send(w http.ResponseWriter, r *http.Request) {
	switch {
	case out.drop:
		panic(http.ErrAbortHandler)
	case out.stream != nil:
		w.Header().Set("Content-Type", "application/gzip")
		if err := out.stream(&cuttingWriter{w: w, left: out.cutAt}); err != nil {
			_ = http.NewResponseController(w).Flush()
			panic(http.ErrAbortHandler)
		}
		return
	case out.json && !strings.Contains(r.Header.Get("Accept"), "application/json"):
		out.body = []byte(python.Replace(string(out.body)))
	case out.json:
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(out.status)
	_, _ = w.Write(out.body) // the client may be gone
}

// A cuttingWriter fails once left bytes are written. Zero means no limit.
type cuttingWriter struct {
	w    io.Writer
	left int64
}

func (c *cuttingWriter) Write(p []byte) (int, error) {
	if c.left == 0 {
		return c.w.Write(p)
	}
	if int64(len(p)) >= c.left {
		n, _ := c.w.Write(p[:c.left])
		return n, io.ErrShortWrite
	}
	c.left -= int64(len(p))
	return c.w.Write(p)
}
