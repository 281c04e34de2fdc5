package handlers

import (
	"net/http"
	"slices"
	"time"
)

// stallChunk is the most that is written under one deadline, so that a slow client is told from a stalled one.
const stallChunk = 16 << 10

// DropStalled breaks off any reply of which the client takes nothing for the timeout.
// Only the time spent writing counts, so a reply may be slow to begin and may take any time in all.
func DropStalled(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writer := &stallWriter{ResponseWriter: w, control: http.NewResponseController(w), timeout: timeout}
		defer writer.startClock() // for what the server still has in its buffer
		next.ServeHTTP(writer, r)
	})
}

type stallWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	timeout time.Duration
	// ownDeadline is set once the handler keeps a deadline itself, as an event stream does.
	ownDeadline bool
}

func (w *stallWriter) Write(p []byte) (written int, err error) {
	if len(p) == 0 {
		return w.ResponseWriter.Write(p)
	}
	defer w.stopClock()
	for chunk := range slices.Chunk(p, stallChunk) {
		w.startClock()
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

func (w *stallWriter) FlushError() error {
	w.startClock()
	defer w.stopClock()
	return w.control.Flush()
}

// Flush is for wrappers that know only http.Flusher. The next write reports any error.
func (w *stallWriter) Flush() { _ = w.FlushError() }

func (w *stallWriter) SetWriteDeadline(deadline time.Time) error {
	w.ownDeadline = true
	return w.control.SetWriteDeadline(deadline)
}

func (w *stallWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func (w *stallWriter) startClock() { w.setDeadline(time.Now().Add(w.timeout)) }

// stopClock is needed because HTTP/2 resets a stream at its deadline even if nothing is being written.
func (w *stallWriter) stopClock() { w.setDeadline(time.Time{}) }

func (w *stallWriter) setDeadline(deadline time.Time) {
	if !w.ownDeadline {
		_ = w.control.SetWriteDeadline(deadline) // it fails only on a closed connection, and then so does the write
	}
}
