package compute

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/catalog/vmstep"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const maxTagsAtOnce = 50

var vmTagActions = []resource.Operation[decort.VM]{tagVM, untagVM, setCustomField, removeCustomField}

func sortedKeys[M ~map[string]V, V any](m M) []string { return i18n.Sorted(maps.Keys(m)) }

func vmTags(vm decort.VM) display.Value {
	return display.Each(sortedKeys(vm.Tags), func(key string) display.Value {
		return display.Mono(key + "=" + vm.Tags[key])
	})
}

// byTag takes a key, or key=value, in any case.
var byTag = resource.Filter{Name: "tag", Label: "Tag", Example: "role=web", Local: true,
	Set: func(q *decort.Query, value string) error {
		q.Tag = spacedEquals.ReplaceAllString(value, "=")
		return nil
	},
	Get: func(q decort.Query) string { return q.Tag },
	Keep: func(item resource.Item, q decort.Query) bool {
		for key, value := range item.Record.(decort.VM).Tags {
			if strings.EqualFold(q.Tag, key) || strings.EqualFold(q.Tag, key+"="+value) {
				return true
			}
		}
		return false
	}}

var vmTagsPanel = show.TablePanel("Tags", func(vm decort.VM) *display.Table {
	table := display.NewTable("It has no tag.", "Key", "Value")
	for _, key := range sortedKeys(vm.Tags) {
		table.Add(display.Mono(key), display.Text(vm.Tags[key])).Offer(url.Values{"key": {key}}, "untag")
	}
	return table
}, "tag")

var spacedEquals = regexp.MustCompile(`[\pZ\t]*=[\pZ\t]*`)

// checkTag keeps separators out of a value, as what follows one is more likely a tag that lacks its own.
func checkTag(key, value string) error {
	if len(strings.Fields(key)) != 1 || value == "" || strings.ContainsAny(key+value, ",;") {
		return i18n.M("A tag is key=value, with one word for the key and no comma or semicolon.")
	}
	return nil
}

// tagsField passes over those of the present tags that could not be typed, so that a record's can be written back.
func tagsField(f *resource.Form, into *[]decort.Tag, present decort.Tags) *form.Input[[]string] {
	var items []string
	field := form.OrObject(f.Form, f.Assignments(&items, "tags", "Tags", checkTag), "=", present).
		Example("role=web, env=production").
		Must(func(items []string) bool { return len(items) <= maxTagsAtOnce }, "Give at most %s items.", maxTagsAtOnce)
	for _, item := range items {
		key, value, _ := strings.Cut(item, "=")
		*into = append(*into, decort.Tag{Key: key, Value: value})
	}
	return field
}

func tagStep(id decort.ID, tag decort.Tag) plan.Step {
	return plan.Do(i18n.M("Set the tag %s", tag), decort.TagVM(id, tag), decort.VMHasTag(id, tag))
}

type tagInput struct {
	set    []decort.Tag
	remove []string
}

var tagVM = resource.Action[decort.VM, tagInput]{
	Slug: "tag", Title: "Set tags", Blocked: state.Unusable[decort.VM],
	Form: func(f *resource.Form, vm decort.VM, in *tagInput) {
		tags := tagsField(f, &in.set, vm.Tags).Hint("A key that the VM has already gets the new value. Other tags stay.")
		isSet := func(key string) bool {
			return slices.ContainsFunc(in.set, func(tag decort.Tag) bool { return tag.Key == key })
		}
		f.Words(&in.remove, "remove", "Keys to remove").Optional().
			Must(func(keys []string) bool { return !slices.ContainsFunc(keys, isSet) },
				"A key cannot be both set and removed.")
		if len(in.remove) > 0 {
			tags.Optional()
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in tagInput) error {
		for _, tag := range in.set {
			step := tagStep(vm.ID, tag)
			if old, has := vm.Tags[tag.Key]; !has {
				p.Add(step.Set("Value", i18n.Raw(tag.Value)).Of(tag.Key))
			} else if old != tag.Value { // that tagAdd overwrites is not documented
				p.Add(step.Change("Value", i18n.Raw(old), i18n.Raw(tag.Value)).Of(tag.Key).WithReadBack())
			} else {
				continue
			}
			revertTag(p, vm, tag.Key)
		}
		for _, key := range in.remove {
			if old, has := vm.Tags[key]; has {
				p.Add(untagStep(vm.ID, key).Change("Value", i18n.Raw(old), i18n.Message{}).Of(key))
				revertTag(p, vm, key)
			}
		}
		return nil
	},
}

func untagStep(id decort.ID, key string) plan.Step {
	return plan.Do(i18n.M("Remove the tag %s", key), decort.UntagVM(id, key), decort.VMLacksTag(id, key)).
		With(plan.Removal)
}

// revertTag adds to the plan's inverse that a key gets its present value back, or is removed if it has none.
func revertTag(p *plan.Plan, vm decort.VM, key string) {
	value, has := vm.Tags[key]
	if has && !canBeTyped(key, value) {
		p.Inverse.Leave(i18n.Raw(key))
		return
	}
	if p.Inverse.Input == nil {
		p.RevertWith("tag", url.Values{})
	}
	if has {
		p.Inverse.Input.Add("tags", key+"="+value)
	} else {
		p.Inverse.Input.Add("remove", key)
	}
}

// canBeTyped reports whether a tag, which another tool may have set, would be read from our field as it is.
func canBeTyped(key, value string) bool {
	var items []string
	item := key + "=" + value
	form.New(url.Values{"tags": {item}}).Assignments(&items, "tags", "Tags", checkTag)
	return slices.Equal(items, []string{item}) && !strings.Contains(key, "=")
}

var untagVM = resource.Action[decort.VM, string]{
	Slug: "untag", Title: "Remove tag", Place: display.InPanel, Danger: true,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(state.Unusable(vm), state.OnlyIf(len(vm.Tags) > 0, "It has no tag."))
	},
	Form: func(f *resource.Form, vm decort.VM, key *string) {
		form.OneOf(f.Form, key, "key", "Key", form.Existing(sortedKeys(vm.Tags)...)...)
	},
	Plan: func(p *plan.Plan, vm decort.VM, key string) error {
		p.Add(untagStep(vm.ID, key))
		revertTag(p, vm, key)
		return nil
	},
}

// customText is a value as a person reads it: a string without its quotes, and anything else as JSON.
func customText(value json.RawMessage) (text string, isJSON bool) {
	if !strings.HasPrefix(string(value), `"`) || json.Unmarshal(value, &text) != nil {
		return string(value), len(value) > 0
	}
	return text, false
}

var vmCustomFieldsPanel = show.TablePanel("Custom fields", func(vm decort.VM) *display.Table {
	table := display.NewTable("It has no custom field.", "Key", "Value")
	for _, key := range sortedKeys(vm.CustomFields) {
		text, _ := customText(vm.CustomFields[key])
		table.Add(display.Mono(key), display.Text(text)).
			Offer(url.Values{"key": {key}}, "set-custom-field", "remove-custom-field")
	}
	return table
}, "set-custom-field")

// customFieldStep sends all the fields with one of them changed, as they are one JSON object.
func customFieldStep(title i18n.Message, vm decort.VM, field decort.CustomField) plan.Step {
	fields := decort.CustomFields{}
	maps.Copy(fields, vm.CustomFields)
	fields[field.Key] = field.Value
	if field.Value == nil {
		delete(fields, field.Key)
	}
	before, _ := customText(vm.CustomFields[field.Key])
	after, _ := customText(field.Value)
	return plan.Do(title, decort.SetCustomFields(vm.ID, fields), decort.VMCustomField(vm.ID, field)).
		Change("Value", i18n.Raw(before), i18n.Raw(after)).WithReadBack()
}

var setCustomField = resource.Action[decort.VM, decort.CustomField]{
	Slug: "set-custom-field", Title: "Set field", Place: display.InPanel, Blocked: vmstep.WhenBusy,
	Form: func(f *resource.Form, vm decort.VM, in *decort.CustomField) {
		f.Text(&in.Key, "key", "Key")
		text, isJSON := customText(vm.CustomFields[in.Key])
		was, wasJSON := text, isJSON
		value := f.Text(&text, "value", "Value").Default(was)
		f.Bool(&isJSON, "json", "The value is JSON: a number, a flag, a list or an object").Default(wasJSON)
		value.Must(func(text string) bool { return !isJSON || json.Valid([]byte(text)) }, "This is not valid JSON.")
		in.Value = json.RawMessage(text)
		if !isJSON {
			in.Value, _ = json.Marshal(text) // any string can be
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in decort.CustomField) error {
		if !decort.SameJSON(vm.CustomFields[in.Key], in.Value) {
			p.Add(customFieldStep(i18n.M("Set the custom field %s", in.Key), vm, in))
		}
		return nil
	},
}

var removeCustomField = resource.Action[decort.VM, string]{
	Slug: "remove-custom-field", Title: "Remove field", Place: display.InPanel, Danger: true,
	Blocked: func(vm decort.VM) i18n.Key {
		return cmp.Or(vmstep.WhenBusy(vm), state.OnlyIf(len(vm.CustomFields) > 0, "It has no custom field."))
	},
	Form: func(f *resource.Form, vm decort.VM, key *string) {
		form.OneOf(f.Form, key, "key", "Key", form.Existing(sortedKeys(vm.CustomFields)...)...)
	},
	Plan: func(p *plan.Plan, vm decort.VM, key string) error {
		p.Add(customFieldStep(i18n.M("Remove the custom field %s", key), vm, decort.CustomField{Key: key}).
			With(plan.Removal))
		return nil
	},
}
