package decort

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"
)

// ID identifies an object within its kind.
type ID int

func (id ID) String() string { return strconv.Itoa(int(id)) }

// A Call is one request, spelt for both modes. Jobs store it, so its JSON must stay readable.
type Call struct {
	// Path is like "compute/stop", without the API group.
	Path string `json:"path"`
	// AdminPath is set where cloudbroker has another name for the method.
	AdminPath string  `json:"adminPath,omitempty"`
	Params    []Param `json:"params,omitempty"`
	// ReasonIn lists the modes in which the method takes a reason.
	ReasonIn []Mode `json:"reasonIn,omitempty"`
	// StockReason is sent when the person gives none, for a method that requires one.
	StockReason string `json:"stockReason,omitempty"`
	Multipart   bool   `json:"multipart,omitempty"`
	// Async says that a reply of text is the ID of a task to follow.
	Async bool `json:"async,omitempty"`

	verb     string   // reads only; POST if empty
	userOnly bool     // reads only; cloudbroker has no such method
	form     bodyForm // reads only; the form of the reply, if the method's name does not tell it
}

// A Param is one parameter of a Call.
type Param struct {
	Name   string   `json:"name"`
	Values []string `json:"values,omitempty"`
	// IDs are kept apart from Values because they may be pending.
	IDs []ID `json:"ids,omitempty"`
	// Embedded are the pending IDs inside Values that are JSON.
	Embedded []ID `json:"embedded,omitempty"`
	// Address is read just before the call, and is then its value.
	Address *PendingAddress `json:"address,omitempty"`
	// Only limits the parameter to one mode.
	Only Mode `json:"only,omitempty"`
	// Secret keeps the value out of errors, should the controller quote it.
	Secret bool `json:"secret,omitempty"`
	File   bool `json:"file,omitempty"`
	// Holds are the secrets inside a value that is a document, for a controller that quotes only part of it.
	Holds []string `json:"holds,omitempty"`

	isAddress bool
}

func call(path string) Call { return Call{Path: path} }

// scalar is a value that can be a parameter.
type scalar interface {
	~string | ~int | ~float64 | ~bool
}

// arg is always sent: false and 0 are real values.
func arg[T scalar](name string, value T) Param { return args(name, []T{value}) }

// opt is left out when its value is zero.
func opt[T scalar](name string, value T) Param {
	var zero T
	if value == zero {
		return Param{}
	}
	return arg(name, value)
}

// args is a list. An empty one is sent as the literal [], which differs from leaving it out.
func args[T scalar](name string, values []T) Param {
	p := Param{Name: name}
	for _, value := range values {
		switch value := any(value).(type) {
		case ID:
			p.IDs = append(p.IDs, value)
		case float64:
			p.Values = append(p.Values, strconv.FormatFloat(value, 'f', -1, 64))
		default:
			p.Values = append(p.Values, fmt.Sprint(value))
		}
	}
	if len(values) == 0 {
		p.Values = []string{"[]"}
	}
	return p
}

// opts is a list that is left out when it is empty.
func opts[T scalar](name string, values []T) Param { return args(name, values).when(len(values) > 0) }

// objects is a list with one JSON object for each item.
func objects[T any](name string, items []T) Param {
	encoded := make([]string, len(items))
	for i, item := range items {
		text, _ := json.Marshal(item) // our own plain structs
		encoded[i] = string(text)
	}
	return args(name, encoded)
}

func (p Param) only(mode Mode) Param { p.Only = mode; return p }
func (p Param) secret() Param        { p.Secret = true; return p }

// secrets is what must not be quoted of p.
func (p Param) secrets() []string {
	if p.Secret {
		return slices.Concat(p.Values, p.Holds)
	}
	return p.Holds
}

func (p Param) when(condition bool) Param {
	if !condition {
		return Param{}
	}
	return p
}

func (c Call) with(params ...Param) Call {
	c.Params = slices.DeleteFunc(slices.Concat(c.Params, params), func(p Param) bool { return p.Name == "" })
	return c
}

// reason marks a method whose cloudbroker form takes a reason.
func (c Call) reason() Call { c.ReasonIn = []Mode{Admin}; return c }

// async marks a method that answers with a task.
func (c Call) async() Call { c.Async = true; return c }

// Ready fills in what is known only when a job runs: the IDs that it made and the person's reason.
func (c Call) Ready(made Made, reason string) (_ Call, err error) {
	c.Params = slices.Clone(c.Params)
	for i, p := range c.Params {
		if c.Params[i], err = p.ready(made); err != nil {
			return Call{}, err
		}
	}
	for _, mode := range c.ReasonIn {
		c = c.with(opt("reason", cmp.Or(reason, c.StockReason)).only(mode))
	}
	return c, nil
}

// HasPendingID reports whether the call names an object that its job has yet to make.
func (c Call) HasPendingID() bool {
	_, err := c.Ready(nil, "")
	return err != nil
}

// Endpoint is the call's full path in a mode, such as "cloudapi/compute/stop".
func (c Call) Endpoint(mode Mode) string {
	switch {
	case c.Path == "":
		return ""
	case c.userOnly:
		mode = User
	case mode == Admin && c.AdminPath != "":
		c.Path = c.AdminPath
	}
	return mode.group() + "/" + c.Path
}

func (c Call) values(mode Mode) (values url.Values, secrets []string) {
	values = url.Values{}
	for _, p := range c.Params {
		if p.Only != "" && p.Only != mode {
			continue
		}
		values[p.Name] = append(values[p.Name], p.Values...)
		for _, id := range p.IDs {
			values.Add(p.Name, id.String())
		}
		secrets = append(secrets, p.secrets()...)
	}
	return values, secrets
}

// Unix is a time in seconds, fractional in audits. Zero means never.
type Unix float64

// Time converts u, keeping zero as the zero time.
func (u Unix) Time() time.Time {
	if u == 0 {
		return time.Time{}
	}
	return time.UnixMilli(int64(u * 1000))
}
