package openapi

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// This file describes what a form takes.

// Form is the body that a form takes, which refuses any other field.
func Form(fields []form.Description) *Schema { return objectOf(fields, "") }

// Query is the parameters that a form takes from a URL, where all is text and only the first type matters.
func Query(fields []form.Description) (parameters []Parameter) {
	for _, p := range Form(fields).InOrder() {
		parameters = append(parameters, Parameter{Name: p.Name, In: "query", Description: p.Description,
			Required: p.Required, Schema: p.Schema})
		p.Enum = slices.DeleteFunc(p.Enum, func(value any) bool { return value == "" })
		p.Type, p.Description, p.GoType, p.Order = p.Type[:1], "", "", 0
	}
	return parameters
}

// objectOf takes the fields of one Repeater's row or, with no name, those that are in none.
func objectOf(all []form.Description, repeater string) *Schema {
	object := &Schema{Type: Types{"object"}, AdditionalProperties: false,
		PatternProperties: map[string]*Schema{}, DependentSchemas: map[string]*Schema{}}
	for _, d := range all {
		in, name := form.SplitRow(d.Name)
		if in != repeater {
			continue
		}
		s := fieldOf(d)
		if t := d.Types[0]; t.Name == form.Object {
			s = &Schema{Type: Types{"array"}, Items: objectOf(all, d.Name), MinItems: t.Min, MaxItems: t.Max}
		}
		s.Description = explain(d)
		if before, after, patterned := strings.Cut(name, form.IDMark); patterned {
			s.Order = len(object.Properties) + len(object.PatternProperties) + 1
			object.PatternProperties["^"+regexp.QuoteMeta(before)+"[0-9]+"+regexp.QuoteMeta(after)+"$"] = s
			continue
		}
		object.Set(name, s)
		if d.Required && d.Always {
			object.Required = append(object.Required, name)
		}
		if rule := dependencyOf(d, all); len(rule.Properties) > 0 {
			object.DependentSchemas[name] = rule
		}
	}
	return object
}

// nameRows makes components of a body's rows, so that a generated client has a type for each.
func (b *Builder) nameRows(prefix string, body *Schema) {
	for name, property := range body.Properties {
		if property.Items != nil && property.Items.Properties != nil {
			b.nameRows(prefix+"_"+name, property.Items)
			property.Items = b.Name(camelCase(prefix+"_"+name+"_row"), property.Items)
		}
	}
}

var goTypes = map[form.TypeName]string{form.String: "string", form.Integer: "int", form.Decimal: "float64"}

func fieldOf(d form.Description) *Schema {
	t := d.Types[0]
	s := valueOf(t)
	for _, other := range d.Types[1:] { // of which only the types are sure to hold
		value := valueOf(other)
		if s.Items != nil && value.Items != nil {
			value.Items = &Schema{Type: s.Items.Type.with(value.Items.Type...)}
		}
		s = &Schema{Type: s.Type.with(value.Type...), Items: cmp.Or(value.Items, s.Items)}
	}
	if d.TakesObject {
		s.Type = s.Type.with("object")
	}
	switch defaults := typedAll(t, d.Default); {
	case len(defaults) > 0 && t.List:
		s.Default = defaults
	case len(defaults) > 0:
		s.Default = defaults[0]
	}
	if d.Example != "" && slices.Contains(s.Type, "string") && s.Enum == nil {
		s.Examples = []any{d.Example}
	}
	s.WriteOnly = d.Secret
	return s
}

func valueOf(t form.Type) *Schema {
	value := &Schema{Type: Types{string(t.Name)}, Format: t.Format, Unit: t.Unit, Minimum: t.Min, Maximum: t.Max,
		Enum: typedAll(t, t.Enum)}
	if t.OrText {
		value.Type = value.Type.with("string")
	}
	if t.Name == form.Integer && (t.Picks || t.Unit != "") {
		value.GoType = goTypes[t.Name]
	}
	if !t.List {
		return value
	}
	list := &Schema{Type: Types{"array", "string"}, Items: value} // one text holds the items as they would be typed
	if !t.OrText || value.GoType != "" {
		list.GoType = "[]" + goTypes[t.Name]
	}
	return list
}

func typedAll(t form.Type, texts []string) (values []any) {
	for _, text := range texts {
		values = append(values, t.JSON(text))
	}
	return values
}

// dependencyOf is what the fields beside one must be, if they are given, for the form to have it.
func dependencyOf(d form.Description, all []form.Description) *Schema {
	repeater, _ := form.SplitRow(d.Name)
	rule := &Schema{Properties: map[string]*Schema{}}
	for _, other := range all {
		in, name := form.SplitRow(other.Name)
		only, never := valuesOf(d.OnlyWhen, other), valuesOf(d.NotWhen, other)
		switch {
		case in != repeater || strings.Contains(name, form.IDMark):
		case len(only) > 0 && len(only) == len(d.OnlyWhen): // else another field can bring it too
			rule.Properties[name] = &Schema{Enum: only}
		case len(never) > 0:
			rule.Properties[name] = &Schema{Not: &Schema{Enum: never}}
		}
	}
	return rule
}

func valuesOf(conditions []form.Condition, field form.Description) (values []any) {
	for _, c := range conditions {
		if c.Field == field.Name {
			values = append(values, field.Types[0].JSON(c.Value))
		}
	}
	return values
}

// explain says in words what a schema cannot say, or what generators leave out.
func explain(d form.Description) string {
	t := d.Types[0]
	sentences := []string{strings.TrimSuffix(d.Label.In(i18n.English), ".") + "."}
	say := func(holds bool, sentence string) {
		if holds {
			sentences = append(sentences, sentence)
		}
	}
	say(!d.Hint.IsZero(), d.Hint.In(i18n.English))
	say(d.TakesObject, "It can also be an object, as a record shows it.")
	say(t.Picks, "An ID, or a name that only one has.")
	say(t.Unit != "", "A number counts "+t.Unit+", and text can name its own unit.")
	say(d.OwnDefault, "Its default comes from the resource or the platform.")
	say(d.OnlyWhen != nil, "Only with "+spell(d.OnlyWhen)+".")
	say(d.NotWhen != nil, "Not with "+spell(d.NotWhen)+".")
	say(d.Since != "", "It needs platform API "+d.Since+" or later.")
	say(!d.Always && d.OnlyWhen == nil && d.NotWhen == nil && d.Since == "",
		"Whether the form has it depends on the resource, or on other input.")
	say(d.Required && !d.Always, "Where the form has it, it is required.")
	return strings.Join(sentences, " ")
}

func spell(conditions []form.Condition) string {
	var spelt []string
	for _, c := range conditions {
		_, name := form.SplitRow(c.Field)
		spelt = append(spelt, name+"="+c.Value)
	}
	return strings.Join(spelt, " or ")
}
