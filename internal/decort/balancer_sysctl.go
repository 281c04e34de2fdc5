package decort

import (
	"encoding/json"
	"maps"
	"slices"
)

// Sysctl is the kernel settings of a balancer's nodes.
type Sysctl map[string]string

// UnmarshalJSON reads an object or a list of objects, bare or inside a string, as the API promises no shape.
// Anything else counts as no settings, so that it cannot keep the balancer from being read.
func (s *Sysctl) UnmarshalJSON(data []byte) error {
	*s, data = Sysctl{}, []byte(unquote(data))
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	for _, item := range items {
		var settings Tags
		if json.Unmarshal([]byte(unquote(item)), &settings) == nil {
			maps.Copy(*s, settings)
		}
	}
	return nil
}

// Keys returns the settings' names in order.
func (s Sysctl) Keys() []string { return slices.Sorted(maps.Keys(s)) }

// param has an object for each setting. The API says only that it is a list, so read the result back.
func (s Sysctl) param() Param {
	var items []Sysctl
	for _, key := range s.Keys() {
		items = append(items, Sysctl{key: s[key]})
	}
	return objects("sysctlParams", items)
}

// SetBalancerSysctl replaces the kernel settings. The method's spelling is unconfirmed.
func SetBalancerSysctl(id ID, settings Sysctl) Call {
	return onBalancer("updateSysctParams", id).with(settings.param())
}

// BalancerSysctl checks that a balancer has exactly those kernel settings.
var BalancerSysctl = check("balancer.sysctl", (*Client).Balancer, func(b Balancer, want Sysctl) bool {
	return maps.Equal(b.Sysctl, want)
})
