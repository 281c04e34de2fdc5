package harness

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// TypedSecret is in every secret that a [Filler] types.
const TypedSecret = SecretMark + "-typed"

var secretTexts = []string{
	"#cloud-config\npassword: " + TypedSecret + "\nhostname: probe", `{"password": "` + TypedSecret + `"}`,
	PublicKey + " " + TypedSecret, "https://example.invalid/a.qcow2?signature=" + TypedSecret, TypedSecret + "-A1",
}

var plainTexts = []string{"probe", "1", "2048", "1400", "22022", "192.168.77.1", "192.168.77.0/24",
	"probe@example.invalid", "a=b", "viktor@decs3o"}

// A Filler fills in any form, by trying values in each field until one is taken.
type Filler struct {
	// Changes says whether to fill a field that could be left as it is.
	Changes func(*form.Field) bool
	// First picks which of n values to try first.
	First func(field string, n int) int
}

// A FilledForm is an action with input for it. It has no plan if none of the values would do.
type FilledForm struct {
	plan.Request
	*resource.Draft
}

// Path is where the form is.
func (f FilledForm) Path() string {
	id := resource.NewID
	if f.ID != "" {
		id = url.PathEscape(f.ID)
	}
	return fmt.Sprintf("/%s/%s/%s/%s", f.Mode, f.Kind, id, f.Action)
}

// Planned reports whether the input gave a plan.
func (f FilledForm) Planned() bool { return f.Draft != nil && f.Err() == nil }

// Fill finds input for an action. It takes an empty id for a create.
func (f Filler) Fill(ctx context.Context, c *decort.Client, kind resource.AnyKind, id, action string) FilledForm {
	request := plan.Request{Mode: c.Mode(), Kind: kind.About().Slug, ID: id, Action: action, Input: url.Values{}}
	untried := map[string][]string{}
	for {
		draft, err := kind.Draft(ctx, c, resource.DraftRequest{Request: request})
		if err != nil {
			return FilledForm{Request: request} // for the form's page to report
		}
		if !slices.ContainsFunc(draft.Form.Fields(), func(field *form.Field) bool {
			return f.tryNext(field, request.Input, untried)
		}) {
			return FilledForm{request, draft}
		}
	}
}

// tryNext reports whether it changed the input. A field that takes none of the values gets its default back.
func (f Filler) tryNext(field *form.Field, input url.Values, untried map[string][]string) bool {
	values, seen := untried[field.Name]
	switch {
	case field.Error.IsZero() && (seen || field.Control == form.Hidden || !f.Changes(field)):
		untried[field.Name] = values
		return false
	case values == nil:
		values = valuesFor(field)
		if len(values) > 1 {
			first := f.First(field.Name, len(values))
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

// valuesFor lists values that a field may take.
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

// Confirm makes a job of a filled form, as its last button does.
func (s Session) Confirm(f FilledForm) (id string) {
	s.World.T.Helper()
	input := Plus(f.Input, url.Values{"_op": {"confirm"}, "_plan": {f.Plan.Digest()},
		"_confirm": {f.Plan.Confirmation()}})
	return Decode[Job](s.With("X-Fragment", "panel").PostForm(f.Path(), input).Expect(http.StatusAccepted)).ID
}

// PublicKey is a well-formed SSH public key.
const PublicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
