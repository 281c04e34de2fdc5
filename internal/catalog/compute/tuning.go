package compute

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has the settings that came with API 4.2.

var (
	chipsets       = form.Literal("i440fx", "Q35")
	numaAffinities = []form.Choice[string]{form.Named("none", "Any NUMA node"),
		form.Named("loose", "One NUMA node if possible"), form.Named("strict", "One NUMA node only")}
)

// labelOf words a value as its choice does, or as the platform spells it.
func labelOf[T ~string](choices []form.Choice[T], value T) i18n.Message {
	if i := slices.IndexFunc(choices, func(c form.Choice[T]) bool { return c.Value == value }); i >= 0 {
		return choices[i].Label
	}
	return i18n.Raw(value)
}

// hardwareFields edits the settings in t that need a stop.
func hardwareFields(f *resource.Form, t *decort.VMTuning, cpus int) {
	was := *t
	f.Bool(&t.CPUPin, "cpu_pin", "Dedicated CPU cores").Default(was.CPUPin).
		Hint("Each vCPU is pinned to a core of its own.")
	f.Bool(&t.HugePages, "huge_pages", "Huge pages").Default(was.HugePages)
	settingField(f, &t.NUMA, "numa", "NUMA affinity", numaAffinities)
	settingField(f, &t.Chipset, "chipset", "Chipset", chipsets)
	preferredCPUsField(f, &t.PreferredCPUs, cpus)
}

// settingField is a choice that starts from the value in into. One that is not among the choices may be left as it is.
func settingField(f *resource.Form, into *string, name string, label i18n.Key, choices []form.Choice[string]) {
	current := *into
	field := form.OneOf(f.Form, into, name, label, choices...).Default(current)
	if !slices.ContainsFunc(choices, func(c form.Choice[string]) bool { return c.Value == current }) {
		field.Optional().OneWay()
	}
	*into = cmp.Or(*into, current)
}

func preferredCPUsField(f *resource.Form, into *[]int, cpus int) {
	current := *into
	f.Ints(into, "preferred_cpus", "Preferred CPUs").
		Default(current).Optional().
		Hint("The numbers of the node's cores, one for each vCPU.").
		Must(func(cores []int) bool { return !slices.ContainsFunc(cores, func(n int) bool { return n < 0 }) },
			"Cores are numbered from 0. To prefer none, leave this empty.").
		Must(func(cores []int) bool { return cpus == 0 || len(cores) == cpus },
			"Give as many cores as vCPUs, which is %s, or none.", cpus)
}

func autoStartField(f *resource.Form, into *bool, current bool) {
	f.Bool(into, "auto_start", "Start it after its node's maintenance").Default(current)
}

func coreList(cores []int) i18n.Message {
	numbers := make([]string, len(cores))
	for i, core := range cores {
		numbers[i] = strconv.Itoa(core)
	}
	return i18n.Raw(strings.Join(numbers, ", "))
}

// A setting is a labelled value, worded for a page or a step.
type setting struct {
	label i18n.Key
	value i18n.Message
}

func tuningSettings(t decort.VMTuning) []setting {
	return []setting{
		{"Dedicated CPU cores", i18n.YesNo(t.CPUPin)}, {"Preferred CPUs", coreList(t.PreferredCPUs)},
		{"Huge pages", i18n.YesNo(t.HugePages)},
		{"NUMA affinity", labelOf(numaAffinities, t.NUMA)}, {"Chipset", i18n.Raw(t.Chipset)},
		{"Auto-start", i18n.YesNo(t.AutoStart)},
	}
}

func withTuningChanges(step plan.Step, was, to decort.VMTuning) plan.Step {
	before := tuningSettings(was)
	for i, after := range tuningSettings(to) {
		step = step.Change(after.label, before[i].value, after.value)
	}
	return step
}

func warnOfIdleCores(p *plan.Plan, t decort.VMTuning, pinned bool) {
	if len(t.PreferredCPUs) > 0 && (!t.CPUPin || !pinned) {
		p.Warn("The platform ignores preferred CPUs until the VM has dedicated cores and is pinned to a node.")
	}
}

var vmHardwarePanel = resource.Panel[decort.VM]{Title: "Hardware", Actions: []string{"edit", "resize", "rename"},
	Load: func(_ context.Context, c *decort.Client, vm decort.VM) (content display.Content, _ error) {
		content.Facts = []display.Fact{display.Is("Type", display.Value{Text: labelOf(vmDrivers, vm.Driver)})}
		if c.Version() < decort.V42 {
			content.Note = i18n.M(
				"Dedicated cores, huge pages, NUMA affinity, the chipset and auto-start need platform API %s or later.",
				decort.V42)
			return content, nil
		}
		for _, s := range tuningSettings(vm.VMTuning) {
			content.Facts = append(content.Facts, display.Is(s.label, display.Value{Text: s.value}))
		}
		return content, nil
	}}
