package resource

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// SimilarParam names, in the address of a create form, the resource that fills it in.
const SimilarParam = "_like"

// A Prefill is the input with which a kind's first create form makes another like one that exists.
type Prefill struct {
	// Original is the name of that one. The kind's Similar leaves it, and the input's name and group, to SimilarTo.
	Original string
	GroupID  decort.ID
	Input    url.Values
	// LeftOut words what the original has, or may have, and the input lacks.
	LeftOut i18n.Message
}

// SetNumber leaves the field alone if the number is 0.
func SetNumber[N ~int](input url.Values, field string, n N) {
	if n > 0 {
		input.Set(field, strconv.Itoa(int(n)))
	}
}

// LeaveOut adds to LeftOut if the original has the thing.
func (p *Prefill) LeaveOut(has bool, what i18n.Key, args ...any) {
	if has {
		p.LeftOut = i18n.AndAlso(p.LeftOut, i18n.M(what, args...))
	}
}

// similarOffer leads to the create form. A cluster or a service makes its own parts.
func (k *Kind[T]) similarOffer(c *decort.Client, record T, standing Standing) display.Offer {
	offer := display.Offer{Slug: k.Creates[0].describe(c).Slug, Title: "Create similar", LeftToManager: true,
		On: display.Ref{Kind: k.Slug}, Fill: url.Values{SimilarParam: {record.Key()}}}
	if record.Identity().Status.Final() {
		offer.Blocked = i18n.M("It is destroyed, so the platform no longer tells how it was set up.")
	}
	return standing.bar(offer)
}

// SimilarTo implements AnyKind.
func (k *Kind[T]) SimilarTo(ctx context.Context, c *decort.Client, id string) (Prefill, error) {
	if k.Similar == nil {
		return Prefill{}, errUnknown
	}
	c = c.Remembering()
	record, err := k.Source.Get(c, ctx, id)
	if err != nil {
		return Prefill{}, err
	}
	if offer := k.similarOffer(c, record, k.Standing.begin(ctx, c, record)()); !offer.Blocked.IsZero() {
		return Prefill{}, refusalOf(offer.Blocked, offer.Forbidden)
	}
	prefill := k.Similar(ctx, c, record)
	prefill.Original = record.Identity().Name
	name, err := k.nextFreeName(ctx, c, prefill.GroupID, prefill.Original)
	prefill.Input.Set("name", name)
	SetNumber(prefill.Input, "group", prefill.GroupID)
	return prefill, err
}

// nextFreeName counts on from web-01 to web-02, and from web to web-2. A name in the recycle bin is taken too.
func (k *Kind[T]) nextFreeName(ctx context.Context, c *decort.Client, group decort.ID, name string) (string, error) {
	stem := strings.TrimRight(name, "0123456789")
	number, err := strconv.ParseUint(name[len(stem):], 10, 32)
	width := len(name) - len(stem)
	if err != nil {
		stem, number, width = name+"-", 1, 1
	}
	others, err := decort.All(ctx, c, k.Source.List, decort.Query{GroupID: group, Name: stem, WithDeleted: true},
		func(other T) bool { return !other.Identity().Status.Final() })
	if err != nil {
		return "", err
	}
	for {
		number++
		next := fmt.Sprintf("%s%0*d", stem, width, number)
		if !slices.ContainsFunc(others, func(other T) bool { return strings.EqualFold(other.Identity().Name, next) }) {
			return next, nil
		}
	}
}
