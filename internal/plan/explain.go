package plan

import (
	"errors"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

var explanations = []struct {
	kind error
	key  i18n.Key
}{
	{decort.ErrRefused, "The controller refused."},
	{decort.ErrUnauthorized, "Your sign-in is no longer accepted."},
	{decort.ErrForbidden, "You do not have the right to do this."},
	{decort.ErrNotFound, "It does not exist, or you have no access to it."},
	{decort.ErrNoRoute, "This is not available on this platform."},
	{decort.ErrUnreachable, "The controller cannot be reached."},
	{decort.ErrThrottled, "The controller asks for fewer requests."},
	{decort.ErrTimeout, "The controller did not answer in time."},
	{decort.ErrBroken, "The controller failed while answering."},
	{decort.ErrGarbled,
		"The controller's answer is not an API reply. A proxy or a maintenance page may be in the way."},
}

// A Failure is why something did not work: in our words, and in the controller's if it gave any.
type Failure struct {
	Message i18n.Message `json:"message,omitzero"`
	Words   string       `json:"words,omitempty"`
}

// IsZero reports whether nothing failed.
func (f Failure) IsZero() bool { return f.Message.IsZero() }

// Explain words an error for the person who met it.
// ok is false for the console's own faults, whose details belong in the log.
func Explain(err error) (f Failure, ok bool) {
	if message, ok := errors.AsType[i18n.Message](err); ok {
		return Failure{Message: message}, true
	}
	if short, ok := errors.AsType[decort.ShortList](err); ok {
		return Failure{Message: i18n.M("The controller gave %s of %s rows of a list, so something would be missed.",
			short.Given, short.Counted), Words: short.Error()}, true
	}
	for _, e := range explanations {
		if errors.Is(err, e.kind) {
			return Failure{Message: i18n.M(e.key), Words: decort.Words(err)}, true
		}
	}
	return Failure{Message: i18n.M("The console met an internal error. Its log has the details.")}, false
}
