package balancer

import (
	"regexp"
	"strings"
	"unicode"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

var (
	sysctlComment = regexp.MustCompile(`(?m)#.*$|^\s*;.*$`)
	sysctlKey     = regexp.MustCompile(`(?:^|[\s,;])([A-Za-z]\w*(?:[./][\w-]+)+)[\pZ\t]*=`)
	sysctlValue   = regexp.MustCompile(`^[^\n=]+$`)
)

// parseSysctl reads a sysctl.conf, or settings run together on one line.
// A value may hold spaces and commas, so it ends at the next key.
func parseSysctl(text string) (decort.Sysctl, error) {
	text = sysctlComment.ReplaceAllString(text, "")
	between := sysctlKey.Split(text, -1)
	trim := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;"`, r) })
	}
	misread := func(text string) error {
		return i18n.M("Write each setting as name = value, such as net.core.somaxconn = 4096. Look near: %s", text)
	}
	if len(between) > 0 && trim(between[0]) != "" {
		return nil, misread(trim(between[0]))
	}
	settings := decort.Sysctl{}
	for i, match := range sysctlKey.FindAllStringSubmatch(text, -1) {
		key, value := match[1], trim(between[i+1])
		if !sysctlValue.MatchString(value) {
			return nil, misread(key)
		}
		if settings[key] != "" {
			return nil, i18n.M("%s is given twice.", key)
		}
		settings[key] = strings.Join(strings.Fields(value), " ")
	}
	return settings, nil
}

func formatSysctl(settings decort.Sysctl) string {
	var lines []string
	for _, key := range settings.Keys() {
		lines = append(lines, key+" = "+settings[key])
	}
	return strings.Join(lines, "\n")
}

func sysctlField(f *resource.Form, into *decort.Sysctl) *form.Input[decort.Sysctl] {
	field := form.Declare(f.Form, into, "sysctl", "Kernel settings", form.TextArea, parseSysctl, formatSysctl)
	return form.OrObject(f.Form, field, " = ", nil).Optional().
		Example("net.core.somaxconn = 4096").Hint("As in sysctl.conf: name = value, one on each line.")
}

func sysctlTable(b decort.Balancer) *display.Table {
	table := display.NewTable("It runs with the kernel's defaults.", "Name", "Value")
	for _, key := range b.Sysctl.Keys() {
		table.Add(display.Mono(key), display.Mono(b.Sysctl[key]))
	}
	return table
}

var setSysctl = resource.Action[decort.Balancer, decort.Sysctl]{
	Slug: "sysctl", Title: "Edit kernel settings", Blocked: whenBalancerBusy,
	Form: func(f *resource.Form, b decort.Balancer, settings *decort.Sysctl) {
		sysctlField(f, settings).Default(b.Sysctl)
	},
	Plan: func(p *plan.Plan, b decort.Balancer, settings decort.Sysctl) error {
		oneLine := func(s decort.Sysctl) i18n.Message {
			return i18n.Raw(strings.ReplaceAll(formatSysctl(s), "\n", "; "))
		}
		addIfChanged(p, plan.Do(i18n.M("Update the balancer"), decort.SetBalancerSysctl(b.ID, settings),
			decort.BalancerSysctl(b.ID, settings)).
			WithReadBack().Change("Kernel settings", oneLine(b.Sysctl), oneLine(settings)))
		return nil
	},
}
