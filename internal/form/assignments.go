package form

import (
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

var nextAssignment = regexp.MustCompile(`[,;\pZ\t]+([\pL\pN_./:@-]+[\pZ\t]*=)`)

// Assignments declares key=value items whose values may hold spaces or commas: an item ends with its line,
// or where the next key begins. check's error should be an i18n.Message.
func (f *Form) Assignments(
	into *[]string, name string, label i18n.Key, check func(key, value string) error,
) *Input[[]string] {
	parse := func(values []string) ([]string, error) {
		text, err := document(clean(strings.Join(values, "\n")))
		if err != nil {
			return nil, err
		}
		var items []string
		for item := range strings.Lines(nextAssignment.ReplaceAllString(text, "\n$1")) {
			item = strings.TrimRightFunc(strings.TrimSpace(item), partsItems)
			if item == "" {
				continue
			}
			if items, err = addAssignment(items, item, check); err != nil {
				return nil, i18n.M("%s: %s", item, err)
			}
			if len(items) > maxItems {
				return nil, i18n.M("Give at most %s items.", maxItems)
			}
		}
		return items, nil
	}
	return declare(f, into, name, label, TextArea, parse, func(items []string) []string { return items })
}

func addAssignment(items []string, item string, check func(key, value string) error) ([]string, error) {
	key, value, found := strings.Cut(item, "=")
	if !found && strings.Count(item, "\t") == 1 { // two columns of a spreadsheet
		key, value, found = strings.Cut(item, "\t")
	}
	key, value = strings.TrimSpace(key), strings.TrimSpace(value)
	switch {
	case !found:
		return nil, i18n.M("Write it as key=value.")
	case slices.Contains(items, key+"="+value):
		return items, nil
	case slices.ContainsFunc(items, func(other string) bool { return strings.HasPrefix(other, key+"=") }):
		return nil, i18n.M("This key has another value already.")
	}
	return append(items, key+"="+value), check(key, value)
}
