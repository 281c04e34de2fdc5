package views

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"decort-console/internal/i18n"
	"decort-console/internal/openapi"
)

// Where the API's reference and its OpenAPI document are.
const (
	ReferencePath = "/reference"
	DocumentPath  = "/api/v1/openapi.json"
)

// A Reference is one page of the API's reference: a Tag's operations, a Schema or, with neither, the contents.
type Reference struct {
	openapi.Document
	Tag, Schema string
}

// Exists reports whether the document has what is asked for.
func (r Reference) Exists() bool {
	return (r.Tag == "" || r.tag().Name != "") && (r.Schema == "" || r.Components.Schemas[r.Schema] != nil)
}

func (r Reference) tag() (tag openapi.Tag) {
	if i := slices.IndexFunc(r.Tags, func(t openapi.Tag) bool { return t.Name == r.Tag }); i >= 0 {
		tag = r.Tags[i]
	}
	return tag
}

// Frame leads back to the contents.
func (r Reference) Frame(env *Env) Frame {
	contents := i18n.M("API reference")
	if r.Tag+r.Schema == "" {
		return Frame{Title: contents}
	}
	return Frame{Title: i18n.Raw(cmp.Or(r.Schema, r.Tag)),
		Crumbs: []Crumb{{Title: contents, URL: env.referenceURL(nil)}}}
}

func (e *Env) referenceURL(query url.Values) string {
	return e.Base + e.keepingMode(ReferencePath, query)
}

// tagsUnder lists those of one mode or, with none, those that have no mode.
func (r Reference) tagsUnder(mode string) []openapi.Tag {
	return slices.DeleteFunc(slices.Clone(r.Tags), func(tag openapi.Tag) bool {
		return tag.Name[:max(strings.Index(tag.Name, "/"), 0)] != mode
	})
}

type operation struct {
	method, path string
	*openapi.Operation
}

func (r Reference) operations() (all []operation) {
	for path, item := range r.Paths {
		for method, o := range item.ByMethod() {
			if slices.Contains(o.Tags, r.Tag) {
				all = append(all, operation{method, r.Servers[0].URL + path, o})
			}
		}
	}
	slices.SortFunc(all, func(a, b operation) int { return cmp.Compare(a.Order, b.Order) })
	return all
}

// A referenceRow is a parameter, a field or a reply. link names the schema that has more about it.
type referenceRow struct {
	name, kind, link, about string
	required                bool
}

func (r Reference) parameterRows(o operation) (rows []referenceRow) {
	for _, p := range o.Parameters {
		row := rowOf(p.Name, p.Schema)
		row.kind, row.about, row.required = row.kind+", in the "+p.In, p.Description+" "+row.about, p.Required
		rows = append(rows, row)
	}
	return rows
}

// fieldRows spells out what is nested, unless that has a page of its own. A body's rows are always spelt out.
func (r Reference) fieldRows(prefix string, object *openapi.Schema, inBody bool) (rows []referenceRow) {
	for _, p := range object.InOrder() {
		name := prefix + strings.NewReplacer("^", "", "$", "", "[0-9]+", "{id}").Replace(p.Name)
		row, inner := rowOf(name, p.Schema), p.Schema
		row.required = p.Required
		if p.Items != nil {
			name, inner = name+"[]", p.Items
		}
		if inBody && inner.Ref != "" {
			row.kind, row.link, inner = "array of object", "", r.Resolve(inner)
		}
		rows = append(append(rows, row), r.fieldRows(name+".", inner, inBody)...)
	}
	return rows
}

func replyRows(o operation) (rows []referenceRow) {
	for _, status := range slices.Sorted(maps.Keys(o.Responses)) {
		reply := o.Responses[status]
		if len(reply.Content) == 0 {
			rows = append(rows, referenceRow{name: status, about: reply.Description})
		}
		for _, mediaType := range slices.Sorted(maps.Keys(reply.Content)) {
			row := referenceRow{name: status, kind: mediaType, about: reply.Description}
			if schema := reply.Content[mediaType].Schema; schema != nil {
				row.kind, row.link = typeInWords(schema)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

func rowOf(name string, s *openapi.Schema) referenceRow {
	row, value := referenceRow{name: name, about: s.Description}, cmp.Or(s.Items, s)
	row.kind, row.link = typeInWords(s)
	note := func(label string, values ...any) {
		if spelt, _ := json.Marshal(values); len(values) > 0 && string(spelt) != "[null]" {
			row.about += fmt.Sprintf(" %s: %s.", label, strings.ReplaceAll(string(spelt[1:len(spelt)-1]), `","`, `", "`))
		}
	}
	note("Values", value.Enum...)
	note("Least", cmp.Or(s.Minimum, s.MinItems))
	note("Most", cmp.Or(s.Maximum, s.MaxItems))
	note("Default", s.Default)
	note("Example", s.Examples...)
	return row
}

func typeInWords(s *openapi.Schema) (words, link string) {
	if s.Ref != "" {
		return s.RefName(), s.RefName()
	}
	var choices []string
	for _, name := range s.Type {
		inner := cmp.Or(s.Items, s.Values())
		if inner != nil && (name == "array" || name == "object" && s.Items == nil) {
			words, link = typeInWords(inner)
			name += " of " + words
		}
		if !slices.ContainsFunc(choices, func(c string) bool { return strings.HasSuffix(c, " or "+name) }) {
			choices = append(choices, name)
		}
	}
	words = cmp.Or(strings.Join(choices, " or "), "any")
	if s.Format != "" && s.Format != "double" {
		words += " (" + s.Format + ")"
	}
	return words, link
}
