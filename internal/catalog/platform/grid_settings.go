package platform

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var gridSettingsPanel = resource.Panel[decort.Grid]{Title: "Settings", Actions: []string{"ratios"},
	Load: func(ctx context.Context, c *decort.Client, g decort.Grid) (display.Content, error) {
		if c.Version() < decort.V42 {
			return display.Content{Note: i18n.M("This needs platform API %s or later.", decort.V42)}, nil
		}
		settings, err := c.GridSettings(ctx, g.ID)
		table := display.NewTable("Nothing here yet.", "Setting", "Value")
		for _, s := range settings.List() {
			row := table.Add(display.Mono(s.Name()), settingValue(s))
			if settingEditor(s) != nil {
				row.Offer(url.Values{"setting": {s.Name()}}, "setting")
			}
		}
		return display.Content{Table: table}, err
	}}

func settingValue(s decort.GridSetting) display.Value {
	var flag bool
	var text string
	switch items, isList := listSetting(s.Value); {
	case s.Secret:
		return display.Badge(display.Idle, "Hidden")
	case string(s.Value) == "null":
		return display.Value{}
	case json.Unmarshal(s.Value, &flag) == nil:
		return display.Flag(flag)
	case json.Unmarshal(s.Value, &text) == nil:
		return display.Text(text)
	case isList:
		return display.Text(strings.Join(items, ", "))
	}
	return display.Text(string(s.Value))
}

var (
	jsonNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$`)
	oneWord    = regexp.MustCompile(`^[^\s,;]+$`)
)

// listSetting reads a list of numbers or of single words, which is all that a list field can hold.
func listSetting(value json.RawMessage) (items []string, ok bool) {
	if !strings.HasPrefix(string(value), "[") {
		return nil, false
	}
	if json.Unmarshal(value, &items) == nil {
		return items, !slices.ContainsFunc(items, func(item string) bool { return !oneWord.MatchString(item) })
	}
	var numbers []json.Number
	if strings.Contains(string(value), `"`) || json.Unmarshal(value, &numbers) != nil {
		return nil, false
	}
	items = nil
	for _, n := range numbers {
		items = append(items, n.String())
	}
	return items, true
}

func parseSettingNumber(text string) (json.Number, error) {
	text = strings.Replace(text, ",", ".", 1)
	if !jsonNumber.MatchString(text) {
		return "", i18n.M("Use a number, such as 7 or 2.5.")
	}
	return json.Number(text), nil
}

// settingEditor returns what declares the field for a setting's type and gives its new value, or nil if no field fits.
func settingEditor(s decort.GridSetting) func(*resource.Form) json.RawMessage {
	items, isList := listSetting(s.Value)
	switch was := string(s.Value); {
	case s.Secret && s.IsText:
		return editWith(func(f *resource.Form, into *string) {
			f.Password(into, "secret", "New value").
				Must(func(text string) bool { return !decort.IsMask(text) }, "This is a mask, not the secret itself.")
		})
	case s.IsText:
		return editWith(func(f *resource.Form, into *string) {
			f.Text(into, "value", "New value").Default(settingValue(s).Text.Text).Optional()
		})
	case was == "true" || was == "false":
		return editWith(func(f *resource.Form, into *bool) {
			f.Bool(into, "value", "Turned on").Default(was == "true")
		})
	case jsonNumber.MatchString(was):
		return editWith(func(f *resource.Form, into *json.Number) {
			form.Declare(f.Form, into, "value", "New value", form.TextBox, parseSettingNumber, json.Number.String).
				Default(json.Number(was))
		})
	case isList && len(items) > 0 && !strings.Contains(was, `"`):
		return editWith(func(f *resource.Form, into *[]json.Number) {
			var numbers []json.Number
			_ = json.Unmarshal(s.Value, &numbers) // listSetting has read it
			form.List(f.Form, into, "value", "New value", parseSettingNumber, json.Number.String).Default(numbers)
		})
	case isList:
		return editWith(func(f *resource.Form, into *[]string) {
			f.Words(into, "value", "New value").Default(items).Optional()
			*into = append([]string{}, *into...) // an empty list, not null
		})
	}
	return nil
}

var settingOfEachType = []decort.GridSetting{{IsText: true}, {IsText: true, Secret: true},
	{Value: []byte(`true`)}, {Value: []byte(`1`)}, {Value: []byte(`[1]`)}, {Value: []byte(`[]`)}}

func editWith[T any](declare func(*resource.Form, *T)) func(*resource.Form) json.RawMessage {
	return func(f *resource.Form) json.RawMessage {
		var value T
		declare(f, &value)
		encoded, _ := json.Marshal(value) // the field has checked it
		return encoded
	}
}

type settingChange struct {
	all     decort.GridSettings
	setting decort.GridSetting
	value   json.RawMessage
}

// changeGridSetting sends all the settings back with one changed, as the platform overwrites them.
var changeGridSetting = resource.Action[decort.Grid, settingChange]{Slug: "setting", Title: "Change",
	Place: display.InPanel, Since: decort.V42,
	Form: func(f *resource.Form, g decort.Grid, in *settingChange) {
		in.all = resource.Load(f, (*decort.Client).GridSettings, g.ID)
		var choices []form.Choice[*decort.GridSetting]
		for _, s := range in.all.List() {
			if settingEditor(s) != nil {
				choices = append(choices,
					form.Choice[*decort.GridSetting]{Value: &s, Key: s.Name(), Label: i18n.Raw(s.Name()),
						Fixed: true})
			}
		}
		var chosen *decort.GridSetting
		if choice := form.OneOf(f.Form, &chosen, "setting", "Setting", choices...); choice.OK() {
			// With no other to switch to, one setting's value is never carried over to the next.
			choice.Field.Options = []form.Option{{Value: chosen.Name(), Label: i18n.Raw(chosen.Name())}}
			in.setting, in.value = *chosen, settingEditor(*chosen)(f)
		}
		if f.Describing() {
			for _, s := range settingOfEachType {
				settingEditor(s)(f)
			}
		}
	},
	Plan: func(p *plan.Plan, g decort.Grid, in settingChange) error {
		s, changed := in.setting, in.all.With(in.setting.Path, in.value)
		if name := changed.Masked(); name != "" {
			return i18n.M(
				"The controller gives %s masked. Saving the settings would put the mask in place of the secret.", name)
		}
		// To call a secret unchanged would confirm a guess at it.
		if !s.Secret && in.all.Has(s.Path, in.value) {
			return nil
		}
		step := plan.Do(i18n.M("Change the setting %s", s.Name()), decort.StoreGridSettings(g, changed),
			decort.GridSet(g.ID, decort.SettingIs{Path: s.Path, Value: in.value}))
		now := changed.List()[slices.IndexFunc(changed.List(), func(other decort.GridSetting) bool {
			return slices.Equal(other.Path, s.Path)
		})]
		p.Add(step.WithReadBack().Change("Value", settingValue(s).Text, settingValue(now).Text))
		p.Warn("The platform stores all settings at once. The others, secrets too, go back as they are when the job runs.")
		return nil
	}}
