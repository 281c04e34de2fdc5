package decort

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// The ways in which a call fails. Test for them with errors.Is.
var (
	ErrRefused      = errors.New("refused")
	ErrUnauthorized = errors.New("token not accepted")
	ErrForbidden    = errors.New("forbidden")
	ErrNotFound     = errors.New("not found")
	ErrNoRoute      = errors.New("no such method on this platform")
	// ErrUnreachable means that nothing was sent.
	ErrUnreachable = errors.New("unreachable")
	// ErrThrottled is a request to slow down. The call changed nothing.
	ErrThrottled = errors.New("too many requests")

	// After these three, a write may or may not have happened.
	ErrTimeout = errors.New("no answer in time")
	ErrBroken  = errors.New("failed while answering")
	ErrGarbled = errors.New("not an API reply")
)

const (
	statusKeyExpired = 419
	maxWords         = 1000
)

// An Error is a failed call. It never holds a parameter or a token.
type Error struct {
	Kind   error
	Path   string
	Status int
	// Words is what the controller, or the network, said.
	Words string
	// RetryAfter is how long an ErrThrottled asks the caller to wait, if it says.
	RetryAfter time.Duration
}

func (e *Error) Error() string {
	return strings.TrimSuffix(fmt.Sprintf("%s: %v: %s", e.Path, e.Kind, e.Words), ": ")
}

func (e *Error) Unwrap() error { return e.Kind }

// Uncertain reports whether a write that failed with err may have taken effect.
func Uncertain(err error) bool {
	return errors.Is(err, ErrTimeout) || errors.Is(err, ErrBroken) || errors.Is(err, ErrGarbled)
}

// Passing reports whether a read that failed with err is worth trying again.
func Passing(err error) bool { return Uncertain(err) || TurnedAway(err) }

// TurnedAway reports whether a call never reached the controller's work, so that even a write may be made again.
func TurnedAway(err error) bool {
	return errors.Is(err, ErrUnreachable) || errors.Is(err, ErrThrottled)
}

// RetryAfter is how long err asks the caller to wait, or 0.
func RetryAfter(err error) time.Duration {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.RetryAfter
	}
	return 0
}

// Words returns the controller's own words in err, if there are any.
func Words(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Words
	}
	return ""
}

func statusError(path string, status int, body []byte, secrets []string) *Error {
	e := &Error{Path: path, Status: status, Words: wordsOf(body, secrets)}
	switch {
	case status == http.StatusUnauthorized, status == statusKeyExpired:
		e.Kind = ErrUnauthorized
	case status == http.StatusForbidden:
		e.Kind = ErrForbidden
	case status == http.StatusNotFound && (isPage(body) || bytes.HasPrefix(body, []byte("Could not find method"))):
		e.Kind = ErrNoRoute
	case status == http.StatusNotFound:
		e.Kind = ErrNotFound
	case status == http.StatusTooManyRequests:
		e.Kind = ErrThrottled
	case status == http.StatusRequestTimeout, status == http.StatusGatewayTimeout:
		e.Kind = ErrTimeout
	case status >= http.StatusInternalServerError:
		e.Kind = ErrBroken
	case status >= http.StatusBadRequest:
		e.Kind = ErrRefused
	default:
		e.Kind = ErrGarbled
	}
	return e
}

func isPage(body []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) }

// wordsOf reads an error body, which is a JSON string or bare text. A whole web page says nothing useful.
func wordsOf(body []byte, secrets []string) string {
	if isPage(body) {
		return ""
	}
	words := strings.TrimSpace(hide(unquote(body), secrets))
	if len(words) > maxWords {
		words = words[:maxWords] + "…"
	}
	return strings.ToValidUTF8(words, "")
}

// unquote decodes a body that is a JSON string or null, and keeps any other as it is.
func unquote(body []byte) string {
	var text string
	if json.Unmarshal(body, &text) != nil {
		return string(body)
	}
	return text
}
