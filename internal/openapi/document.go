// Package openapi builds an OpenAPI 3.1 document from forms' descriptions and Go types. It knows no route.
package openapi

import (
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
)

// The media types of JSON bodies.
const (
	JSON        = "application/json"
	ProblemJSON = "application/problem+json"
)

// A Document is the part of OpenAPI that the console uses.
type Document struct {
	OpenAPI    string                `json:"openapi"`
	Info       Info                  `json:"info"`
	Servers    []Server              `json:"servers"`
	Security   []map[string][]string `json:"security"`
	Tags       []Tag                 `json:"tags"`
	Paths      map[string]PathItem   `json:"paths"`
	Components Components            `json:"components"`
}

// Info heads a Document.
type Info struct {
	Title       string `json:"title"`
	Version     string `json:"version"`
	Description string `json:"description"`
}

// A Server is where the paths are.
type Server struct {
	URL string `json:"url"`
}

// A Tag is a group of operations.
type Tag struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// A PathItem has the operations of one path.
type PathItem struct {
	Get  *Operation `json:"get,omitempty"`
	Post *Operation `json:"post,omitempty"`
}

// ByMethod has those that are there.
func (p PathItem) ByMethod() map[string]*Operation {
	operations := map[string]*Operation{http.MethodGet: p.Get, http.MethodPost: p.Post}
	maps.DeleteFunc(operations, func(_ string, o *Operation) bool { return o == nil })
	return operations
}

// An Operation is one method on one path.
type Operation struct {
	ID          string          `json:"operationId"`
	Summary     string          `json:"summary"`
	Description string          `json:"description,omitempty"`
	Tags        []string        `json:"tags"`
	Parameters  []Parameter     `json:"parameters,omitempty"`
	RequestBody *Body           `json:"requestBody,omitempty"`
	Responses   map[string]Body `json:"responses"`
	// Order is its place among the operations, which a JSON object does not keep.
	Order int `json:"x-order"`
}

// A Parameter is in the path, the query or a header.
type Parameter struct {
	Name        string  `json:"name"`
	In          string  `json:"in"`
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Schema      *Schema `json:"schema"`
}

// A Body is that of a request or of a reply. Its Content goes by media type.
type Body struct {
	Description string           `json:"description,omitempty"`
	Content     map[string]Media `json:"content,omitempty"`
}

// A Media has no Schema if it is not JSON.
type Media struct {
	Schema *Schema `json:"schema,omitempty"`
}

// Components are what operations refer to by name.
type Components struct {
	Schemas         map[string]*Schema        `json:"schemas"`
	SecuritySchemes map[string]SecurityScheme `json:"securitySchemes"`
}

// A SecurityScheme is a way to sign a request.
type SecurityScheme struct {
	Type         string `json:"type"`
	Scheme       string `json:"scheme"`
	BearerFormat string `json:"bearerFormat"`
}

// A Builder adds to a Document.
type Builder struct {
	Document
	// Scalars are the schemas of types about which more is known than their kind, such as their values.
	Scalars map[reflect.Type]Schema
	// Problem is the body of every error.
	Problem    *Schema
	types      map[string]reflect.Type
	operations int
}

// New starts a document whose operations all take a bearer token.
func New(info Info, server string) *Builder {
	return &Builder{Scalars: map[reflect.Type]Schema{}, types: map[string]reflect.Type{}, Document: Document{
		OpenAPI: "3.1.0", Info: info, Servers: []Server{{server}}, Paths: map[string]PathItem{},
		Security: []map[string][]string{{"token": {}}},
		Components: Components{Schemas: map[string]*Schema{},
			SecuritySchemes: map[string]SecurityScheme{"token": {"http", "bearer", "JWT"}}},
	}}
}

// A Route is an operation as it is declared.
type Route struct {
	ID, Summary, Description string
	// Parameters need not have those of the path, which are then strings.
	Parameters []Parameter
	Body       *Schema
	Replies    Replies
	// Files are the media types other than JSON that a 200 can have.
	Files []string
}

// Replies are JSON bodies by status. One that is nil is empty.
type Replies map[int]*Schema

// Section starts a tag, which the operations that follow get.
func (b *Builder) Section(name, description string) { b.Tags = append(b.Tags, Tag{name, description}) }

// Get adds an operation that reads.
func (b *Builder) Get(path string, route Route) {
	b.Paths[path] = PathItem{Get: b.operation(path, route), Post: b.Paths[path].Post}
}

// Post adds an operation that writes.
func (b *Builder) Post(path string, route Route) {
	b.Paths[path] = PathItem{Get: b.Paths[path].Get, Post: b.operation(path, route)}
}

func (b *Builder) operation(path string, route Route) *Operation {
	b.operations++
	o := &Operation{ID: route.ID, Summary: route.Summary, Description: route.Description, Order: b.operations,
		Tags: []string{b.Tags[len(b.Tags)-1].Name}, Parameters: withPathParameters(path, route.Parameters),
		Responses: map[string]Body{"default": {"An error", map[string]Media{ProblemJSON: {b.Problem}}}}}
	if route.Body != nil {
		b.nameRows(route.ID, route.Body)
		o.RequestBody = &Body{Content: map[string]Media{JSON: {route.Body}}}
	}
	add := func(status int, mediaType string, schema *Schema) {
		if _, ok := o.Responses[strconv.Itoa(status)]; !ok {
			o.Responses[strconv.Itoa(status)] = Body{http.StatusText(status), map[string]Media{}}
		}
		if mediaType != JSON || schema != nil {
			o.Responses[strconv.Itoa(status)].Content[mediaType] = Media{schema}
		}
	}
	for status, schema := range route.Replies {
		add(status, JSON, schema)
	}
	for _, mediaType := range route.Files {
		add(http.StatusOK, mediaType, nil)
	}
	return o
}

// Successes lists the JSON bodies of all replies but errors. One may be listed many times.
func (d *Document) Successes() (bodies []*Schema) {
	for _, item := range d.Paths {
		for _, o := range item.ByMethod() {
			for _, response := range o.Responses {
				if schema := response.Content[JSON].Schema; schema != nil {
					bodies = append(bodies, d.Resolve(schema))
				}
			}
		}
	}
	return bodies
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func withPathParameters(path string, declared []Parameter) (all []Parameter) {
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		if !slices.ContainsFunc(declared, func(p Parameter) bool { return p.In == "path" && p.Name == match[1] }) {
			all = append(all, InPath(match[1], Text("")))
		}
	}
	return append(all, declared...)
}

// InPath is a parameter of the path.
func InPath(name string, schema *Schema) Parameter {
	return Parameter{Name: name, In: "path", Required: true, Schema: schema}
}

// InQuery is an optional parameter of the query.
func InQuery(name, description string, schema *Schema) Parameter {
	return Parameter{Name: name, In: "query", Description: description, Schema: schema}
}
