package history

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/plan"
)

// Evidence is how a job's step bears on a difference that its method could have made.
type Evidence int

// The kinds of evidence.
const (
	// Unrelated is a step that was about another part or value.
	Unrelated Evidence = iota
	// Began changed the value from what it was, but not to what it is.
	Began
	// Possible says nothing either way.
	Possible
	// Set names the very part or value.
	Set
)

// EvidenceIn goes by the step's preview, as a job's calls are not kept.
func (d Difference) EvidenceIn(endpoint string, step plan.Summary) Evidence {
	key, part, several := strings.Cut(d.Field, ":")
	f := fields[key]
	if !f.setters.MatchString(path.Base(endpoint)) {
		return Possible
	}
	var before, after []string
	for _, change := range step.Changes {
		before, after = append(before, change.Before.Error()), append(after, change.After.Error())
	}
	shows := func(texts []string, value string) bool {
		shown := f.show(value).Error()
		return slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, shown) })
	}
	switch {
	case several && !mentions(slices.Concat(before, after, []string{step.Title.Error()}), ownName(key, part)):
		return Unrelated
	case several && (key != Weight.Key || d.Before == "" || d.After == ""), shows(after, d.After):
		return Set
	case shows(before, d.Before):
		return Began
	}
	return Unrelated
}

// ownName is what any step on a part must call it: a rule's first port, a user's login, a server's name.
func ownName(key, part string) string {
	switch key {
	case NAT.Key:
		_, ports, _ := strings.Cut(part, " ")
		part, _, _ = strings.Cut(ports, "-")
	case Right.Key:
		part, _, _ = strings.Cut(part, "@")
	case Binding.Key, Server.Key, Weight.Key:
		_, part, _ = strings.Cut(part, "/")
	}
	return part
}

func mentions(texts []string, name string) bool {
	word := regexp.MustCompile(`(?i)(^|[^\pL\d])` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `($|[^\pL\d])`)
	return slices.ContainsFunc(texts, word.MatchString)
}
