package sim

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A param is one parameter that a route takes.
type param struct {
	name     string
	kind     string
	list     bool
	required bool
	since    Version
}

// parseParams reads a route's parameters, written as words of the form
//
//	[u.|a.]name[!][?|+][:[[]]kind]
//
// "u." is for cloudapi alone and "a." for cloudbroker; "!" is required, "?" came
// with 4.2 and "+" with 4.6. A kind is int, num, bool, json or values such as
// "tcp|udp"; with none, it is any text. "[]" before the kind makes a list.
func parseParams(spec string, group api) []param {
	var params []param
	for word := range strings.FieldsSeq(spec) {
		word, userOnly := strings.CutPrefix(word, "u.")
		word, adminOnly := strings.CutPrefix(word, "a.")
		if userOnly && group != cloudapi || adminOnly && group != cloudbroker {
			continue
		}
		name, kind, _ := strings.Cut(word, ":")
		p := param{name: strings.TrimRight(name, "!?+"), required: strings.Contains(name, "!"), since: V388}
		p.kind, p.list = strings.CutPrefix(kind, "[]")
		if strings.Contains(name, "?") {
			p.since = V42
		} else if strings.Contains(name, "+") {
			p.since = V46
		}
		params = append(params, p)
	}
	return params
}

// admit checks what was sent against the route and returns what its handler may see.
// A real controller ignores a name that it does not know. Refusing it here makes a slip fail a test.
func (r *route) admit(sent url.Values, v Version) (url.Values, error) {
	for name := range sent {
		if !r.takes(name) {
			return nil, badRequest("Param with name:%s is not expected", name)
		}
	}
	admitted := url.Values{}
	for _, p := range r.params {
		values := slices.DeleteFunc(slices.Clone(sent[p.name]), func(s string) bool { return s == "" })
		switch {
		case v < p.since, len(values) == 0 && !p.required:
			continue
		case len(values) == 0:
			return nil, missingParam(p.name)
		case p.list && slices.Equal(values, []string{"[]"}):
			values = []string{}
		case !p.list && len(values) > 1, slices.ContainsFunc(values, p.rejects):
			return nil, badRequest("Value of param %s not correct needs to be of type %s", p.name, p.kind)
		}
		admitted[p.name] = values
	}
	if r.takes("page") && admitted.Has("page") != admitted.Has("size") {
		return nil, badRequest("page and size should be used together")
	}
	return admitted, nil
}

func (r *route) takes(name string) bool {
	return slices.ContainsFunc(r.params, func(p param) bool { return p.name == name })
}

func (p param) rejects(value string) bool {
	switch p.kind {
	case "":
		return false
	case "int":
		_, err := strconv.Atoi(value)
		return err != nil
	case "num":
		_, err := strconv.ParseFloat(value, 64)
		return err != nil
	case "bool":
		return !slices.Contains([]string{"true", "false", "1", "0"}, strings.ToLower(value))
	case "json":
		return !json.Valid([]byte(value))
	}
	return !slices.Contains(strings.Split(p.kind, "|"), value)
}

// A call is one admitted request, as its handler sees it.
type call struct {
	*Cloud
	user   *User
	path   string
	broker bool   // it came to cloudbroker
	origin string // the scheme and host that it came to
	params url.Values
	named  []*Record // what it sets out to change, for the audit
}

func (c *call) has(name string) bool      { return c.params.Has(name) }
func (c *call) str(name string) string    { return c.params.Get(name) }
func (c *call) strs(name string) []string { return append([]string{}, c.params[name]...) }
func (c *call) int(name string) int       { return c.intOr(name, 0) }
func (c *call) bool(name string) bool     { return c.boolOr(name, false) }

func (c *call) hasAny(names ...string) bool { return slices.ContainsFunc(names, c.has) }

func (c *call) ints(name string) []int {
	return each(c.params[name], func(s string) int {
		n, _ := strconv.Atoi(s) // admit has checked it
		return n
	})
}

func (c *call) intOr(name string, omitted int) int {
	if n, err := strconv.Atoi(c.str(name)); err == nil {
		return n
	}
	return omitted
}

func (c *call) boolOr(name string, omitted bool) bool {
	if !c.has(name) {
		return omitted
	}
	return c.str(name) == "1" || strings.EqualFold(c.str(name), "true")
}

// checkName applies the platform's rule for names.
func checkName(name string) error {
	if len([]rune(name)) < 2 || strings.ContainsAny(name, `<>"'`) {
		return badRequest(`The name should have at least 2 characters and none of < > " '`)
	}
	return nil
}

func missingParam(name string) error { return badRequest("Param with name:%s is missing.", name) }
