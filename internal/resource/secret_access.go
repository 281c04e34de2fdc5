package resource

import (
	"context"
	"errors"
	"io"
	"net/url"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// A SecretAccess is something secret that is fetched on demand and audited: a file, a password or a link.
// An export has no secret, but is fetched and audited in the same way.
type SecretAccess[T any] struct {
	Slug    string
	Title   i18n.Key
	Form    display.AccessForm
	Place   display.Place
	Modes   Modes
	Blocked func(T) i18n.Key
	Fetch   func(context.Context, *decort.Client, T) (Secret, error)
	// A Reveal that Asks for a value has Answer in place of Fetch.
	Asks   *Question
	Answer func(ctx context.Context, c *decort.Client, record T, given string) (display.Content, error)
}

// A Secret is a fetched SecretAccess.
type Secret struct {
	Title   i18n.Key
	Form    display.AccessForm
	Subject string
	// A Download has these. Size is -1 if it is not known.
	FileName, MediaType string
	Size                int64
	Body                interface {
		io.WriterTo
		io.Closer
	}
	// A Reveal has Secrets, and an Open has URL.
	Secrets *display.Table
	URL     string
	// A Reveal that asks has its Question and, once a value is Given, the Answer.
	Question *Question
	Given    string
	Answer   display.Block
}

// File makes the Secret of a small download.
func File(name, mediaType, content string) Secret {
	return Secret{FileName: name, MediaType: mediaType, Size: int64(len(content)),
		Body: inMemory{strings.NewReader(content)}}
}

type inMemory struct{ *strings.Reader }

func (inMemory) Close() error { return nil }

// A Question is the one value that a SecretAccess needs from the person, such as the path of a file.
// Only a guest's log asks one, but the page that asks it and the audit of its answer cannot be a kind's own.
type Question struct {
	// Name is the parameter that carries it.
	Name        string
	Label       i18n.Key
	Suggestions []string
}

// Query spells a value as the query of the secret access's URL.
func (q Question) Query(value string) string { return url.Values{q.Name: {value}}.Encode() }

// answerQuestion fetches nothing until the value is given.
// A failure is shown under the question, so that another value can be tried.
func (h *SecretAccess[T]) answerQuestion(
	ctx context.Context, c *decort.Client, record T, params url.Values,
) (Secret, error) {
	d := Secret{Question: h.Asks, Given: strings.TrimSpace(params.Get(h.Asks.Name))}
	if d.Given == "" {
		return d, nil
	}
	content, err := h.Answer(ctx, c, record, d.Given)
	switch {
	case errors.Is(err, decort.ErrUnauthorized):
		return d, err
	case err != nil:
		d.Answer.Fail(err)
	default:
		d.Answer.Content = content
	}
	return d, nil
}

func (k *Kind[T]) access(mode decort.Mode, slug string) *SecretAccess[T] {
	for i, h := range k.SecretAccesses {
		if h.Slug == slug && h.Modes.Has(mode) {
			return &k.SecretAccesses[i]
		}
	}
	return nil
}

// HasSecretAccess implements AnyKind.
func (k *Kind[T]) HasSecretAccess(mode decort.Mode, slug string) bool {
	return k.access(mode, slug) != nil
}

// QuestionOf implements AnyKind.
func (k *Kind[T]) QuestionOf(mode decort.Mode, slug string) *Question {
	if access := k.access(mode, slug); access != nil {
		return access.Asks
	}
	return nil
}

// HasExport implements AnyKind.
func (k *Kind[T]) HasExport(mode decort.Mode, slug string) bool {
	access := k.access(mode, slug)
	return access != nil && access.Form == display.Export
}

// Fetch implements AnyKind.
func (k *Kind[T]) Fetch(ctx context.Context, c *decort.Client, id, slug string, params url.Values) (Secret, error) {
	access := k.access(c.Mode(), slug)
	if access == nil {
		return Secret{}, errUnknown
	}
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Secret{}, err
	}
	offer := display.Offer{SecretAccess: access.Form, Blocked: whyNot(access.Blocked, record)}
	if offer = k.Standing.begin(ctx, c, record)().bar(offer); !offer.Blocked.IsZero() {
		return Secret{}, refusalOf(offer.Blocked, offer.Forbidden)
	}
	var delivery Secret
	if access.Asks != nil {
		delivery, err = access.answerQuestion(ctx, c, record, params)
	} else {
		delivery, err = access.Fetch(ctx, c, record)
	}
	delivery.Title, delivery.Form, delivery.Subject = access.Title, access.Form, record.Identity().Name
	return delivery, err
}
