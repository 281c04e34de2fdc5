package balancer

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the fields that the forms for a balancer's parts share.

const (
	maxWeight = 255
	// maxSetting is the most that fits the 32-bit numbers in which a balancer keeps its settings.
	maxSetting = 1<<31 - 1
)

// partName is what can stand as a name in a balancer's configuration file.
var partName = regexp.MustCompile(`^[\w.:-]{2,128}$`)

func partNames[P decort.Part](parts []P) []string {
	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.PartName()
	}
	return names
}

func checkPartName[P decort.Part](name string, siblings []P) error {
	if !partName.MatchString(name) {
		return i18n.M("Use from 2 to 128 Latin letters, digits and the signs - _ . :")
	}
	if _, taken := decort.PartNamed(siblings, name); taken {
		return i18n.M("This name is taken.")
	}
	return nil
}

func partNameField[P decort.Part](f *resource.Form, into *string, siblings []P) *form.Input[string] {
	return f.Text(into, "name", "Name").Check(func(name string) error { return checkPartName(name, siblings) }).
		Hint("It cannot be changed later.")
}

// freePartName makes up a name: the first that is usable, with a number if none is.
func freePartName[P decort.Part](siblings []P, names ...string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return checkPartName(name, siblings) == nil }); i >= 0 {
		return names[i]
	}
	for n := 2; ; n++ {
		name := names[len(names)-1] + "-" + strconv.Itoa(n)
		if _, taken := decort.PartNamed(siblings, name); !taken {
			return name
		}
	}
}

// partField names the part that a form is about, and reports whether it exists. Once chosen it is
// the only option, since the other fields hold its values and must not be carried over to another.
func partField[P decort.Part](f *resource.Form, into *P, name string, label i18n.Key, parts []P) (found bool) {
	var chosen string
	field := form.OneOf(f.Form, &chosen, name, label, form.Existing(partNames(parts)...)...).Field
	*into, found = decort.PartNamed(parts, chosen)
	if found {
		field.Options = []form.Option{{Value: chosen, Label: i18n.Raw(chosen)}}
	}
	return found
}

var algorithms = []form.Choice[decort.Algorithm]{
	form.Named(decort.RoundRobin, "Round robin"),
	form.Named(decort.StaticRoundRobin, "Static round robin"),
	form.Named(decort.LeastConnections, "Least connections"),
}

func algorithmLabel(algorithm decort.Algorithm) i18n.Message {
	if i := slices.IndexFunc(algorithms, func(c form.Choice[decort.Algorithm]) bool {
		return c.Value == algorithm
	}); i >= 0 {
		return algorithms[i].Label
	}
	return i18n.Raw(algorithm)
}

// defaultsOf and settingsOf fall back a level where a record has no settings at all.
func defaultsOf(backend decort.Backend) decort.ServerSettings {
	return cmp.Or(backend.Defaults, decort.UsualServerSettings)
}

// A serverSetting is one number of a decort.ServerSettings.
type serverSetting struct {
	name        string
	label       i18n.Key
	least, most int
	value       *int
}

// serverSettings lists the numbers of s, the weight first.
func serverSettings(s *decort.ServerSettings) []serverSetting {
	return []serverSetting{
		{"weight", "Weight", 0, maxWeight, &s.Weight},
		{"slow_start", "Slow start, ms", 0, maxSetting, &s.SlowStart},
		{"interval", "Check interval, ms", 1, maxSetting, &s.Interval},
		{"down_interval", "Check interval while down, ms", 1, maxSetting, &s.DownInterval},
		{"rise", "Good checks to count as up", 1, maxSetting, &s.Rise},
		{"fall", "Failed checks to count as down", 1, maxSetting, &s.Fall},
		{"max_connections", "Most connections", 0, maxSetting, &s.MaxConn},
		{"max_queue", "Longest queue", 0, maxSetting, &s.MaxQueue},
	}
}

// settingFields accept a current value that is out of range, so that it does not stand in the way of another change.
func settingFields(f *resource.Form, into, current []serverSetting) {
	for i, setting := range into {
		was := *current[i].value
		field := f.Int(setting.value, setting.name, setting.label).Default(was).
			Range(min(setting.least, was), max(setting.most, was))
		if setting.name == "weight" {
			field.Hint("Its share of the traffic. With 0 it gets no new connections.")
		}
	}
}

func withSettingChanges(step plan.Step, was, to decort.ServerSettings) plan.Step {
	before := serverSettings(&was)
	for i, setting := range serverSettings(&to) {
		step = step.Change(setting.label, i18n.Raw(*before[i].value), i18n.Raw(*setting.value))
	}
	return step
}

func healthCheckField(f *resource.Form, into *decort.HealthCheck, current decort.HealthCheck) {
	var on bool
	f.Bool(&on, "check", "Check health").Default(current != decort.HealthUnchecked).
		Synonym(string(decort.HealthChecked), "true").Synonym(string(decort.HealthUnchecked), "false").
		Hint("A server that fails its checks gets no traffic.")
	*into = decort.HealthUnchecked
	if on {
		*into = decort.HealthChecked
	}
}
