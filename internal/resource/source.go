package resource

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// A Source reads one kind. It is apart from the Kind so that kinds can pick from each other.
type Source[T decort.Record] struct {
	List decort.Lister[T]
	Get  func(*decort.Client, context.Context, string) (T, error)
	// Describe tells like-named records apart in a picker. It may be nil.
	Describe func(T) i18n.Message
	// Admits is for a record that is picked to be changed, or to have something put in it. It may be nil.
	Admits StandingReader[T]
}

// ByID adapts a getter to IDs as they stand in URLs.
func ByID[T any](get decort.Getter[T]) func(*decort.Client, context.Context, string) (T, error) {
	return func(c *decort.Client, ctx context.Context, key string) (record T, err error) {
		id, ok := parseID(key)
		if !ok {
			return record, errUnknown
		}
		return get(c, ctx, id)
	}
}

func parseID(text string) (decort.ID, bool) {
	n, err := strconv.ParseUint(text, 10, 31)
	return decort.ID(n), err == nil && n > 0
}

// find lists by what a person typed: an address, "#" and an ID, a number
// that may be an ID or part of a name, or a name.
func (s Source[T]) find(
	ctx context.Context, c *decort.Client, q decort.Query, text string, byIP bool,
) (decort.Page[T], error) {
	sought := parseSearch(text)
	text = sought.name
	digits, onlyID := strings.CutPrefix(text, "#")
	id, isID := parseID(digits)
	switch {
	case byIP && sought.address != "":
		q.IP = sought.address
	case isID && onlyID:
		q.ID = id
	case isID && q.Page <= 1:
		return s.findIDOrName(ctx, c, q, id, text)
	default:
		q.Name = text
	}
	return s.List(c, ctx, q)
}

func (s Source[T]) findIDOrName(
	ctx context.Context, c *decort.Client, q decort.Query, id decort.ID, name string,
) (page decort.Page[T], err error) {
	withID, withName := q, q
	withID.ID, withName.Name = id, name
	var exact decort.Page[T]
	var both errgroup.Group
	both.Go(func() (err error) { exact, err = s.List(c, ctx, withID); return })
	both.Go(func() (err error) { page, err = s.List(c, ctx, withName); return })
	if err := both.Wait(); err != nil {
		return page, err
	}
	for _, record := range exact.Items {
		if record.Identity().ID == id && !decort.HasID(page.Items, id) {
			page.Items, page.Total = slices.Insert(page.Items, 0, record), page.Total+1
		}
	}
	return page, nil
}

// invisible reports whether a record is missing or forbidden, which look the same to a user.
func invisible(err error) bool {
	return errors.Is(err, decort.ErrNotFound) || errors.Is(err, decort.ErrForbidden)
}
