package harness

import (
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"decort-console/e2e/expect"
	"decort-console/internal/openapi"
)

const (
	apiRoot = "/api/v1"
	// DocumentPath is where the console serves its OpenAPI document.
	DocumentPath = apiRoot + "/openapi.json"
)

// A Contract holds traffic to the OpenAPI document. It also refuses a reply's field that is not named there.
type Contract struct {
	openapi.Document
	// compiling guards the compiler, which keeps what it has compiled.
	compiling sync.Mutex
	compiler  *jsonschema.Compiler
}

// The document is the same for every console, so it is read once.
var (
	readingContract sync.Mutex
	theContract     *Contract
)

// Contract reads the document that the console serves.
func (p *Person) Contract() *Contract {
	readingContract.Lock()
	defer readingContract.Unlock()
	if theContract == nil {
		reply := Stranger(p.T, p.URL).Get(DocumentPath).Expect(http.StatusOK)
		document, err := jsonschema.UnmarshalJSON(strings.NewReader(reply.Body))
		expect.NoError(p.T, err)
		closeObjects(document)
		c := &Contract{Document: Decode[openapi.Document](reply), compiler: jsonschema.NewCompiler()}
		expect.NoError(p.T, c.compiler.AddResource("urn:document", document))
		theContract = c
	}
	return theContract
}

func closeObjects(value any) {
	if object, ok := value.(map[string]any); ok {
		for _, inner := range object {
			closeObjects(inner)
		}
		if object["type"] != nil && object["properties"] != nil && object["additionalProperties"] == nil {
			object["additionalProperties"] = false
		}
	}
}

// HeldToContract is the same person, whose test fails on an exchange that the document does not describe.
func (p *Person) HeldToContract() *Person {
	other := *p
	other.contract = p.Contract()
	return &other
}

// Operation finds what a path below /api/v1 leads to. A literal segment goes before a parameter.
func (c *Contract) Operation(method, path string) (template string, o *openapi.Operation) {
	segments := strings.Split(path, "/")
	for tried, item := range c.Paths {
		fits := strings.Count(tried, "/") == len(segments)-1 &&
			slices.EqualFunc(strings.Split(tried, "/"), segments, segmentFits)
		if fits && (template == "" || strings.Count(tried, "{") < strings.Count(template, "{")) {
			template, o = tried, item.ByMethod()[method]
		}
	}
	return template, o
}

func segmentFits(pattern, segment string) bool {
	return pattern == segment || strings.HasPrefix(pattern, "{")
}

// Check judges the reply to any request to the API, and the request too if it was accepted.
func (c *Contract) Check(method, body string, r Reply) error {
	_, path, isAPI := strings.Cut(r.At.EscapedPath(), apiRoot)
	if !isAPI || apiRoot+path == DocumentPath {
		return nil
	}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Status >= http.StatusBadRequest { // which a route that does not exist gives too
		return errors.Join(wantType(mediaType, openapi.ProblemJSON),
			c.validate(r.Body, "components", "schemas", "Problem"))
	}
	template, o := c.Operation(method, path)
	if o == nil {
		return errors.New("it has no such operation")
	}
	at, status := []string{"paths", template, strings.ToLower(method)}, strconv.Itoa(r.Status)
	var faults []error
	for name := range r.At.Query() {
		known := slices.ContainsFunc(o.Parameters, func(p openapi.Parameter) bool { return p.Name == name })
		if !known && !strings.HasSuffix(o.ID, "_fields") {
			faults = append(faults, fmt.Errorf("it has no parameter %s", name))
		}
	}
	if o.RequestBody != nil {
		faults = append(faults,
			c.validate(c.respelt(cmp.Or(body, "{}"), o), append(at, "requestBody", "content", openapi.JSON, "schema")...))
	}
	response, described := o.Responses[status]
	media, hasType := response.Content[mediaType]
	switch {
	case !described || !hasType && r.Body != "":
		faults = append(faults, fmt.Errorf("it has no reply %s of type %s", status, mediaType))
	case media.Schema != nil:
		faults = append(faults, c.validate(r.Body, append(at, "responses", status, "content", mediaType, "schema")...))
	}
	return errors.Join(faults...)
}

func wantType(got, want string) error {
	if got != want {
		return fmt.Errorf("the reply is %s, not %s", got, want)
	}
	return nil
}

// validate takes the keys that lead to a schema in the document.
func (c *Contract) validate(body string, keys ...string) error {
	pointer := "urn:document#"
	for _, key := range keys {
		pointer += "/" + url.PathEscape(strings.ReplaceAll(key, "/", "~1"))
	}
	c.compiling.Lock()
	schema, err := c.compiler.Compile(pointer)
	c.compiling.Unlock()
	if err != nil {
		return err
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(body))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// Lacking lists those fields of the form at a page's path, such as "nics.0.ip", that the document does not have.
func (c *Contract) Lacking(path string, fields []string) (lacking []string) {
	_, o := c.Operation(http.MethodPost, strings.TrimSuffix(path, "/new"))
	for _, name := range fields {
		if o == nil || c.Field(o, name) == nil {
			lacking = append(lacking, name)
		}
	}
	return lacking
}

// Field is nil if an operation's body has none of that name.
func (c *Contract) Field(o *openapi.Operation, name string) *openapi.Schema {
	schema := o.RequestBody.Content[openapi.JSON].Schema
	for key := range strings.SplitSeq(name, ".") {
		if schema = c.member(schema, key); schema == nil {
			return nil
		}
	}
	return schema
}

func (c *Contract) member(of *openapi.Schema, key string) *openapi.Schema {
	if of.Items != nil {
		return c.Resolve(of.Items)
	}
	for pattern, schema := range of.PatternProperties {
		if regexp.MustCompile(pattern).MatchString(key) {
			return schema
		}
	}
	return of.Properties[key]
}
