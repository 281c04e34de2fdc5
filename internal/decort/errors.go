package decort

import (
	"errors"
	"fmt"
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
	// ErrGarbled is a reply that is not the controller's, or not of the form that the endpoint gives.
	ErrGarbled = errors.New("not an API reply")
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

// A ShortList is a list that was asked for whole, and has fewer rows than its own count. It is an ErrGarbled.
type ShortList struct {
	Path           string
	Given, Counted int
}

func (s ShortList) Error() string {
	return fmt.Sprintf("%s: gave %d of %d", s.Path, s.Given, s.Counted)
}

func (ShortList) Unwrap() error { return ErrGarbled }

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

// statusOf is the HTTP status behind err, or 0.
func statusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// missing reports whether the controller itself says that there is no such object.
func missing(err error) bool { return errors.Is(err, ErrNotFound) }

// UnlessHidden passes over the failure to read what the caller may not see, or what the platform lacks.
func UnlessHidden(err error) error {
	if errors.Is(err, ErrForbidden) || errors.Is(err, ErrNotFound) || errors.Is(err, ErrNoRoute) {
		return nil
	}
	return err
}
