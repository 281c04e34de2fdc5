package decort

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// onVMs is onVM for the calls of which cloudbroker takes a list.
func onVMs(method string, id ID) Call {
	return call("compute/"+method).with(arg("computeId", id).only(User), arg("computeIds", id).only(Admin))
}

// A Tag is one of a VM's Tags.
type Tag struct{ Key, Value string }

func (t Tag) String() string { return t.Key + "=" + t.Value }

// TagVM gives a key a value.
func TagVM(id ID, tag Tag) Call {
	return onVMs("tagAdd", id).with(arg("key", tag.Key), arg("value", tag.Value))
}

// UntagVM removes a tag by its key.
func UntagVM(id ID, key string) Call { return onVMs("tagRemove", id).with(arg("key", key)) }

// CustomFields are a VM's own JSON object.
// The values are kept as they came, so that one can change and leave the
// others exact.
type CustomFields map[string]json.RawMessage

// SetCustomFields replaces them all. Only cloudapi has a call of its own for none.
func SetCustomFields(id ID, fields CustomFields) Call {
	if len(fields) == 0 {
		remove := onVM("deleteCustomFields", id).with(arg("customFields", "{}").only(Admin))
		remove.AdminPath = "compute/setCustomFields"
		return remove
	}
	encoded, _ := json.Marshal(fields) // each value has been parsed as JSON
	return onVM("setCustomFields", id).with(arg("customFields", string(encoded)))
}

// SameJSON ignores spacing and the order of keys. An absent value is the same only as another.
func SameJSON(a, b json.RawMessage) bool {
	var left, right any
	if json.Unmarshal(a, &left) != nil || json.Unmarshal(b, &right) != nil {
		return bytes.Equal(a, b)
	}
	return reflect.DeepEqual(left, right)
}

// A CustomField is one key of CustomFields. With no Value, it stands for the key's absence.
type CustomField struct {
	Key   string
	Value json.RawMessage `json:",omitempty"`
}

// Checks of a VM's tags and custom fields.
var (
	VMHasTag   = check("vm.tag", (*Client).VM, func(vm VM, tag Tag) bool { return vm.Tags[tag.Key] == tag.Value })
	VMLacksTag = check("vm.notag", (*Client).VM, func(vm VM, key string) bool {
		_, has := vm.Tags[key]
		return !has
	})
	VMCustomField = check("vm.customfield", (*Client).VM, func(vm VM, want CustomField) bool {
		return SameJSON(vm.CustomFields[want.Key], want.Value)
	})
)
