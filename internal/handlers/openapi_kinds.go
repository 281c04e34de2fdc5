package handlers

import (
	"net/http"
	"slices"

	"decort-console/internal/decort"
	"decort-console/internal/openapi"
	"decort-console/internal/resource"
	"decort-console/internal/views"
)

// This file describes the routes that every kind has.

// A kindDescription is one kind in one mode, while it is described.
type kindDescription struct {
	apiDescription
	resource.Description
	info resource.Info
	mode decort.Mode
	// root is the path of its list, and id the parameter for one of them.
	root string
	id   []openapi.Parameter
}

func (a apiDescription) kind(mode decort.Mode, kind resource.AnyKind) {
	k := kindDescription{apiDescription: a, Description: kind.Describe(mode), info: kind.About(), mode: mode}
	k.root = "/" + string(mode) + "/" + k.info.Slug
	k.id = []openapi.Parameter{openapi.InPath("id", schemaOf[decort.ID](a))}
	if k.KeyedByName {
		k.id = []openapi.Parameter{openapi.InPath("id", openapi.Text(""))}
	}
	a.Section(k.root[1:], english(k.info.Title))
	k.list(kind)
	k.reads()
	for i, create := range k.Creates {
		if i == 0 {
			k.Post(k.root, k.change(k.operationID("create"), create, nil))
		}
		k.action(resource.NewID, create)
	}
	for _, action := range k.Actions {
		k.action("{id}", action)
	}
	for _, action := range k.Bulk {
		k.action(resource.BulkID, action)
	}
}

func (k kindDescription) operationID(words ...string) string {
	return operationID(slices.Concat([]string{string(k.mode), k.info.Slug}, words)...)
}

func (k kindDescription) list(kind resource.AnyKind) {
	var columns []string
	for _, heading := range kind.Headings(k.mode) {
		columns = append(columns, heading.Key, "-"+heading.Key)
	}
	parameters := append(listQuery("q", "format", "page", "size", "refresh"),
		openapi.InQuery("sort", "A column, with a minus for descending order.", openapi.OneOf(columns...)))
	for _, filter := range k.info.Filters {
		if filter.Modes.Has(k.mode) {
			parameters = append(parameters, filterParameter(filter))
		}
	}
	record, list := k.Type(k.Record), openapi.InPlace[listOf[decort.Record]](k.Builder)
	list.Properties["items"].Items = record
	k.Get(k.root, openapi.Route{ID: k.operationID("list"), Summary: "List them", Parameters: parameters,
		Replies: openapi.Replies{http.StatusOK: k.Name(record.RefName()+"List", list)},
		Files:   []string{"text/csv", xlsxType}})
}

func filterParameter(filter resource.Filter) openapi.Parameter {
	var values []string
	for _, option := range filter.Options {
		values = append(values, option.Value)
	}
	p := openapi.InQuery(filter.Name, english(filter.Label)+".", openapi.OneOf(values...))
	if filter.Kind != "" {
		p.Description += " An ID, or a name that only one has."
	}
	if filter.Example != "" {
		p.Schema.Examples = []any{filter.Example}
	}
	return p
}

func (k kindDescription) reads() {
	k.Get(k.root+"/{id}", openapi.Route{ID: k.operationID("get"), Summary: "Read one", Parameters: k.id,
		Replies: openapi.Replies{http.StatusOK: k.Type(k.Record)}})
	k.part(views.ActivitySlug, "Its jobs and schedules", answers[views.Activity](k.apiDescription))
	k.part("protection", "The protections that cover it", answers[listOf[views.Protection]](k.apiDescription))
	k.part("tabs", "The facts and tabs of its page", answers[tabsJSON](k.apiDescription))
	if len(k.Tabs) > 0 {
		k.Get(k.root+"/{id}/tabs/{tab}", openapi.Route{ID: k.operationID("get", "tab"), Summary: "The panels of one tab",
			Parameters: append(slices.Clip(k.id), openapi.InPath("tab", openapi.OneOf(k.Tabs...))),
			Replies:    answers[tabJSON](k.apiDescription)})
	}
	k.part(views.UsedBySlug, "What uses it", answers[panelJSON](k.apiDescription))
	for _, export := range k.Exports {
		k.Get(k.root+"/{id}/"+export.Slug, openapi.Route{ID: k.operationID("get", export.Slug),
			Summary: english(export.Title), Parameters: k.id,
			Files: []string{"text/plain"}})
	}
	for _, question := range k.Questions {
		k.part(question.Slug, english(question.Title), answers[panelJSON](k.apiDescription),
			openapi.Query(question.Fields)...)
	}
}

// part describes something that is read of one resource.
func (k kindDescription) part(slug, summary string, replies openapi.Replies, query ...openapi.Parameter) {
	k.Get(k.root+"/{id}/"+slug, openapi.Route{ID: k.operationID("get", slug), Summary: summary,
		Parameters: slices.Concat(k.id, query), Replies: replies})
}

// action takes for its target what stands in the place of an ID.
func (k kindDescription) action(target string, action resource.ActionDescription) {
	path, id, inPath := k.root+"/"+target+"/"+action.Slug, k.operationID(target, action.Slug), []openapi.Parameter(nil)
	if target == "{id}" {
		id, inPath = k.operationID(action.Slug), k.id
	}
	route := k.change(id, action, inPath)
	if target == resource.BulkID {
		route.Summary += ", on many"
	}
	k.Post(path, route)
	k.Get(path, openapi.Route{ID: operationID(id, "fields"), Summary: route.Summary + ": its fields as they are now",
		Description: "The query may give values of fields, on which others depend.",
		Parameters:  inPath, Replies: answers[fieldsJSON](k.apiDescription)})
}

func (k kindDescription) change(id string, action resource.ActionDescription, inPath []openapi.Parameter) openapi.Route {
	route := openapi.Route{ID: id, Summary: english(action.Title), Parameters: slices.Concat(inPath, changeParameters),
		Body: changeBody(action.Fields), Replies: changes[dryRunJSON](k.apiDescription)}
	if action.Since != "" {
		route.Description = "It needs platform API " + string(action.Since) + " or later."
	}
	return route
}
