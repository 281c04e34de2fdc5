package decort

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"
)

// An Inspection says how a reply fits the record that the console reads it into. It holds no value from the reply.
type Inspection struct {
	Endpoint string
	// Shape maps each field, such as "interfaces[].mac", to its JSON type.
	Shape map[string]string
	// Absent lists the fields that the console expects of this endpoint and did not get.
	Absent []string
	// Mismatch names the field that failed to decode, if one did.
	Mismatch string
}

// Inspecting returns a client that reports on each record that it reads.
func (c *Client) Inspecting(report func(Inspection)) *Client {
	inspecting := *c
	inspecting.inspect = report
	return &inspecting
}

// inspectReply looks at a record, or at the first of a list.
func inspectReply[T any](c *Client, call Call, body []byte, isList bool, decodeErr error) {
	var reply any
	if c.inspect == nil || json.Unmarshal(body, &reply) != nil {
		return
	}
	found := Inspection{Endpoint: call.Endpoint(c.mode), Shape: map[string]string{}, Mismatch: Words(decodeErr)}
	if envelope, ok := reply.(map[string]any); ok && isList {
		found.expect(envelope, "data", "entryCount")
		reply = valueOf(envelope, "data")
	}
	if items, ok := reply.([]any); ok && len(items) > 0 {
		reply = items[0]
	}
	if record, ok := reply.(map[string]any); ok {
		found.describe("", record, reflect.TypeFor[T]())
		for _, field := range wireFields(reflect.TypeFor[T]()) {
			if !field.optional && !neverSent(found.Endpoint, field.name, c.Version()) {
				found.expect(record, field.name)
			}
		}
	}
	c.inspect(found)
}

func (in *Inspection) expect(object map[string]any, names ...string) {
	for _, name := range names {
		if _, ok := keyOf(object, name); !ok {
			in.Absent = append(in.Absent, name)
		}
	}
}

// describe goes inside only what the console declares as a struct: the keys of
// anything else, such as tags, may be users' text.
func (in *Inspection) describe(path string, value any, as reflect.Type) {
	for as != nil && (as.Kind() == reflect.Pointer || as.Kind() == reflect.Slice) {
		as = as.Elem()
	}
	kind := "null"
	switch value := value.(type) {
	case bool:
		kind = "boolean"
	case float64:
		kind = "number"
	case string:
		kind = "string"
	case []any:
		kind = "list"
		if len(value) > 0 {
			in.describe(path+"[]", value[0], as)
		}
	case map[string]any:
		kind = "object"
		fields := wireFields(as)
		for key, inner := range value {
			var innerType reflect.Type
			if i := slices.IndexFunc(fields, func(f wireField) bool { return strings.EqualFold(f.name, key) }); i >= 0 {
				innerType = fields[i].as
			}
			if len(fields) > 0 {
				in.describe(strings.TrimPrefix(path+"."+key, "."), inner, innerType)
			}
		}
	}
	if path != "" {
		in.Shape[path] = kind
	}
}

type wireField struct {
	name     string
	as       reflect.Type
	optional bool
}

func wireFields(t reflect.Type) (fields []wireField) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, options, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields = append(fields, wireField{name, field.Type, strings.Contains(options, "omit")})
		}
	}
	return fields
}

func keyOf(object map[string]any, name string) (string, bool) {
	for key := range object {
		if strings.EqualFold(key, name) {
			return key, true
		}
	}
	return "", false
}

func valueOf(object map[string]any, name string) any {
	key, _ := keyOf(object, name)
	return object[key]
}

// A VersionHint is a guess at the API version, and what it rests on.
type VersionHint struct {
	Version  Version
	Evidence string
}

// GuessVersion looks for the routes and fields that later versions added.
func (c *Client) GuessVersion(ctx context.Context) (VersionHint, error) {
	if _, err := c.StoragePolicies(ctx, Query{}); err == nil {
		return VersionHint{V46, "it lists storage policies"}, nil
	} else if c.lacksGrant(ctx, err) {
		return VersionHint{V46, "it has storage policies, though their list is not granted to this user"}, nil
	} else if !lacksRoute(err) {
		return VersionHint{}, err
	}
	type tuned struct {
		CPUPin *bool `json:"cpupin"`
	}
	vms, err := list[tuned](ctx, c, call("compute/list"), Query{Size: 1})
	switch {
	case err == nil && len(vms.Items) > 0 && vms.Items[0].CPUPin != nil:
		return VersionHint{V42, "it has no storage policies, and its VMs have CPU pinning"}, nil
	case err == nil && len(vms.Items) > 0:
		return VersionHint{V388, "its VMs have no CPU pinning"}, nil
	}
	_, err = c.readBody(ctx, Call{Path: "extnet/getReservedIp", form: json.Valid}.with(arg("accountId", 0)))
	switch {
	case errors.Is(err, ErrNoRoute):
		return VersionHint{V388, "it has no reserved external addresses"}, nil
	case Passing(err):
		return VersionHint{}, err
	}
	return VersionHint{V42, "it has no storage policies, and has reserved external addresses"}, nil
}
