package show

import (
	"slices"

	"decort-console/internal/plan"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// NetTypeNames words the known types of network.
var NetTypeNames = map[decort.NetType]i18n.Key{
	decort.NetVins:   "Private network",
	decort.NetExtnet: "External network",
	decort.NetVFNIC:  "Virtual function (SR-IOV)",
	decort.NetDPDK:   "DPDK network",
}

// NetTypeName words a type of network. An unknown one is shown as it is spelt.
func NetTypeName(netType decort.NetType) i18n.Message {
	if name, known := NetTypeNames[netType]; known {
		return i18n.M(name)
	}
	return i18n.Raw(netType)
}

// DriverNames lists hypervisor drivers.
func DriverNames(drivers []string) display.Value { return display.Each(drivers, display.Text) }

// UnlistedID shows something that the API has no list of, and so no name for.
func UnlistedID(id decort.ID) display.Value {
	if id <= 0 {
		return display.Value{}
	}
	return display.Value{Text: i18n.Raw(id.String()), Mono: true, Number: float64(id)}
}

// NodeMemoryMeter shows how much of a node's memory is in use.
func NodeMemoryMeter(label i18n.Message, n decort.Node) display.Meter {
	return display.Meter{Label: label, Used: n.UsedRAM(), Limit: n.Consumption.Total.RAM, Show: display.MB[float64]}
}

// WordsFor words some values by their choices' labels, in the order of the
// choices. Unknown ones follow as they are spelt.
func WordsFor[T ~string](choices []form.Choice[T], values ...T) i18n.Message {
	var words i18n.Message
	unknown := slices.Sorted(slices.Values(values))
	for _, c := range choices {
		if i := slices.Index(unknown, c.Value); i >= 0 {
			words, unknown = i18n.AndAlso(words, c.Label), slices.Delete(unknown, i, i+1)
		}
	}
	for _, value := range unknown {
		words = i18n.AndAlso(words, i18n.Raw(value))
	}
	return words
}

// SomeNames lists names in a sentence, with a count in place of those that would not fit.
func SomeNames(names []string) string {
	return plan.Some(names, 10, func(name string) string { return name })
}
