package storage

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	// shownOfValue is how many characters of a field a table or a preview shows.
	shownOfValue          = 80
	maskHint     i18n.Key = "Leave %s where it stands to keep the stored value."
)

var sepConfigPanel = resource.Panel[decort.SEP]{Title: "Configuration", Actions: []string{"set-field", "configure"},
	Load: func(ctx context.Context, c *decort.Client, s decort.SEP) (display.Content, error) {
		config, err := c.SEPConfig(ctx, s.ID)
		table := display.NewTable("Nothing here yet.", "Field", "Value")
		for _, field := range config.Fields() {
			table.Add(display.Mono(field), display.Value{Text: shortField(config, field)}).
				Offer(url.Values{"field": {field}}, "set-field")
		}
		return display.Content{Note: i18n.M(
			"Whatever may be a secret is hidden. The download has it all, and is audited."), Table: table}, err
	}}

func shortField(config decort.SEPConfig, field string) i18n.Message {
	text := []rune(config.Show(field))
	if len(text) > shownOfValue {
		text = append(text[:shownOfValue], '…')
	}
	return i18n.Raw(string(text))
}

var downloadSEPConfig = resource.SecretAccess[decort.SEP]{Slug: "config", Title: "Download configuration",
	Form: display.Download,
	Fetch: func(ctx context.Context, c *decort.Client, s decort.SEP) (resource.Secret, error) {
		config, err := c.SEPConfig(ctx, s.ID)
		return resource.File(s.Name+".json", "application/json", config.Reveal()+"\n"), err
	}}

// sepConfigField takes a whole configuration, in which a mask stands for what is stored in its place.
func sepConfigField(f *resource.Form, into *decort.SEPConfig, stored decort.SEPConfig) *form.Input[string] {
	return f.Document(new(string), "config", "Configuration").Check(func(text string) error {
		config, err := decort.ParseSEPConfig(text)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok { // its own words would quote the text
			return i18n.M("This is not valid JSON. Look at line %s.",
				strings.Count(text[:max(syntax.Offset-1, 0)], "\n")+1)
		} else if err != nil || len(config.Fields()) == 0 {
			return i18n.M("Use a JSON object with at least one field.")
		}
		*into, err = unmasked(config, stored)
		return err
	})
}

func unmasked(config, stored decort.SEPConfig) (decort.SEPConfig, error) {
	config, err := config.Unmask(stored)
	if mask, ok := errors.AsType[decort.MaskError](err); ok {
		return config, i18n.M("The mask at %s stands for no stored value. Type the value itself.", mask.Path)
	}
	return config, err
}

type sepConfigInput struct {
	stored, wanted decort.SEPConfig
	field          string
}

// plan validates the whole configuration before any of it is stored.
func (in sepConfigInput) plan(p *plan.Plan, s decort.SEP, store decort.Call) {
	changed := in.stored.Differences(in.wanted)
	if len(changed) == 0 {
		return
	}
	step := plan.Do(i18n.M("Store the configuration of %s", s.Name), store, decort.SEPConfigChanged(s.ID, in.stored)).
		WithReadBack()
	for _, field := range changed {
		before, after := shortField(in.stored, field), shortField(in.wanted, field)
		switch {
		case after.IsZero():
			step = step.Set("Removed or emptied", i18n.Raw(field))
			p.AffectPart(field, "is removed or emptied")
		case before.IsZero():
			step = step.Set("Added", i18n.M("%s: %s", field, after))
		case before.Error() == after.Error():
			step = step.Set("Changed", i18n.Raw(field))
			p.AffectPart(field, "is replaced") // by a value that cannot be shown
		default:
			step = step.Change("Changed", i18n.M("%s: %s", field, before), after)
		}
	}
	p.Add(plan.Do(i18n.M("Have the platform check the new configuration"), decort.ValidateSEPConfig(s.ID, in.wanted),
		nil), step)
}

var editSEPConfig = resource.Action[decort.SEP, sepConfigInput]{
	Slug: "configure", Title: "Edit configuration", Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *sepConfigInput) {
		in.stored = resource.Load(f, (*decort.Client).SEPConfig, s.ID)
		sepConfigField(f, &in.wanted, in.stored).Default(in.stored.String()).Hint(maskHint, decort.Mask)
	},
	Plan: func(p *plan.Plan, s decort.SEP, in sepConfigInput) error {
		in.plan(p, s, decort.ReplaceSEPConfig(s.ID, in.wanted))
		return nil
	},
}

var setSEPConfigField = resource.Action[decort.SEP, sepConfigInput]{
	Slug: "set-field", Title: "Set a field", Place: display.InPanel, Blocked: whenSEPFixed,
	Form: func(f *resource.Form, s decort.SEP, in *sepConfigInput) {
		in.stored = resource.Load(f, (*decort.Client).SEPConfig, s.ID)
		f.Text(&in.field, "field", "Field")
		var as decort.FieldType
		chosen := form.OneOf(f.Form, &as, "type", "Type", form.Named(decort.TextField, "Text"),
			form.Named(decort.NumberField, "Whole number"),
			form.Named(decort.FlagField, "True or false"), form.Named(decort.ListField, "JSON list"),
			form.Named(decort.ObjectField, "JSON object"))
		if present := in.stored.TypeOf(in.field); present != "" {
			chosen.Optional().Hint("Empty keeps its type. A new field is text.")
			as = cmp.Or(as, present)
		}
		var value *form.Input[string]
		if as == decort.TextField && in.field != "" && decort.HidesText(in.field) {
			value = f.Password(new(string), "value", "Value")
		} else {
			value = f.Document(new(string), "value", "Value").Default(in.stored.Show(in.field)).
				Hint(maskHint, decort.Mask)
		}
		value.Check(func(text string) (err error) {
			wanted, ok := in.stored.With(in.field, as, asJSON(as, text))
			if !ok {
				return i18n.M("This is not a value of the chosen type.")
			}
			in.wanted, err = unmasked(wanted, in.stored)
			return err
		})
	},
	Plan: func(p *plan.Plan, s decort.SEP, in sepConfigInput) error {
		in.plan(p, s, decort.SetSEPConfigField(s.ID, in.wanted, in.field))
		return nil
	},
}

// asJSON respells a number or a flag as people type it, such as "65 536" or "True". 1.0 stays a fraction.
func asJSON(as decort.FieldType, text string) string {
	if n, err := form.ParseInt(text); err == nil && as == decort.NumberField && !strings.Contains(text, ".") {
		return strconv.Itoa(n)
	}
	if as == decort.FlagField {
		return strings.ToLower(text)
	}
	return text
}
