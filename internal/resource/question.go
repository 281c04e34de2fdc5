package resource

import (
	"context"
	"errors"
	"net/url"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// A Question is the one value that a Handout needs from the person, such as the path of a file.
type Question struct {
	// Name is the parameter that carries it.
	Name        string
	Label       i18n.Key
	Suggestions []string
}

// Query spells a value as the query of the handout's URL.
func (q Question) Query(value string) string { return url.Values{q.Name: {value}}.Encode() }

// ask fetches nothing until the value is given. A failure is shown under the question, so that another value can be tried.
func (h *Handout[T]) ask(ctx context.Context, c *decort.Client, record T, params url.Values) (Delivery, error) {
	d := Delivery{Question: h.Asks, Given: strings.TrimSpace(params.Get(h.Asks.Name))}
	if d.Given == "" {
		return d, nil
	}
	content, err := h.Answer(ctx, c, record, d.Given)
	switch {
	case errors.Is(err, decort.ErrUnauthorized):
		return d, err
	case err != nil:
		d.Answer.Failure, _ = plan.Explain(err)
	default:
		d.Answer.Content = content
	}
	return d, nil
}
