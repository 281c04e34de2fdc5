package e2e

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const typedSecret = secretMark + "-typed"

var (
	secretTexts = []string{
		"#cloud-config\npassword: " + typedSecret + "\nhostname: probe", `{"password": "` + typedSecret + `"}`,
		publicKey + " " + typedSecret, "https://example.invalid/a.qcow2?signature=" + typedSecret, typedSecret + "-A1",
	}
	plainTexts = []string{"probe", "1", "2048", "1400", "22022", "192.168.77.1", "192.168.77.0/24", "probe@example.invalid", "a=b", "viktor@decs3o"}
)

// client calls the cloud as the console would for that person.
func (s session) client() *decort.Client {
	client := s.app.Load().Controller.Client(decort.Mode(s.mode), decort.Token{Secret: s.sim.Token(modeUsers[s.mode])})
	client.ProbeVersion(s.world.t.Context())
	return client.Remembering()
}

// A filler fills in any form, by trying values in each field until one is taken.
type filler struct {
	// changes says whether to fill a field that could be left as it is.
	changes func(*form.Field) bool
	// first picks which of n values to try first.
	first func(field string, n int) int
}

// A filled form is an action with input for it. It has no plan if none of the values would do.
type filled struct {
	plan.Request
	*resource.Draft
}

func (f filled) path() string {
	id := resource.NewID
	if f.ID != "" {
		id = url.PathEscape(f.ID)
	}
	return fmt.Sprintf("/%s/%s/%s/%s", f.Mode, f.Kind, id, f.Action)
}

func (f filled) planned() bool { return f.Draft != nil && f.Err() == nil }

// fill takes an empty id for a create.
func (f filler) fill(ctx context.Context, c *decort.Client, kind resource.AnyKind, id, action string) filled {
	request := plan.Request{Mode: c.Mode(), Kind: kind.About().Slug, ID: id, Action: action, Input: url.Values{}}
	untried := map[string][]string{}
	for {
		draft, err := kind.Draft(ctx, c, resource.DraftRequest{Request: request})
		if err != nil {
			return filled{Request: request} // for the form's page to report
		}
		if !slices.ContainsFunc(draft.Form.Fields(), func(field *form.Field) bool { return f.tryNext(field, request.Input, untried) }) {
			return filled{request, draft}
		}
	}
}

// tryNext reports whether it changed the input. A field that takes none of the values gets its default back.
func (f filler) tryNext(field *form.Field, input url.Values, untried map[string][]string) bool {
	values, seen := untried[field.Name]
	switch {
	case field.Error.IsZero() && (seen || field.Control == form.Hidden || !f.changes(field)):
		untried[field.Name] = values
		return false
	case values == nil:
		if values = valuesFor(field); len(values) > 1 {
			first := f.first(field.Name, len(values))
			values = slices.Concat(values[first:], values[:first])
		}
	}
	if len(values) == 0 {
		defer input.Del(field.Name)
		untried[field.Name] = []string{}
		return input.Has(field.Name)
	}
	input.Set(field.Name, values[0])
	untried[field.Name] = values[1:]
	return true
}

func valuesFor(field *form.Field) (values []string) {
	options := field.Options
	if field.Search != nil {
		options, _, _ = field.Search("") // the picker's own reply is checked apart
	}
	for _, option := range options {
		values = append(values, option.Value)
	}
	var number int
	switch _, err := fmt.Sscanf(field.Value(), "%d", &number); {
	case field.Control == form.Checkbox:
		return []string{strconv.FormatBool(!field.Ticked())}
	case field.Control == form.Repeater:
		return []string{"0"}
	case field.Search != nil || len(options) > 0:
		return values
	case field.Secret:
		return secretTexts
	case err == nil && number > 0:
		unit := field.Value()[len(strconv.Itoa(number)):]
		return []string{strconv.Itoa(number/2) + unit, strconv.Itoa(number+1) + unit, strconv.Itoa(number*2) + unit}
	case field.Placeholder != "":
		return append([]string{field.Placeholder}, plainTexts...)
	}
	return plainTexts
}
