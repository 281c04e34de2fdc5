package form

import (
	"maps"
	"slices"
	"strings"

	"decort-console/internal/i18n"
)

// This file lets a script give a field as a JSON object, where a record shows it as one.
// FromJSON names a member "field.key", and an object with no members "field.".

func (f *Form) isEmptyObject(name string) bool {
	return strings.HasSuffix(name, ".") && f.input.Get(name) == ""
}

// OrObject lets a field of lines also be an object, whose members become lines with between after their keys.
// A member is refused if its line would be read as something else, unless it is among those that need no line.
func OrObject[T any](f *Form, in *Input[T], between string, needless map[string]string) *Input[T] {
	in.Field.TakesObject = true
	members := f.membersOf(in.Field)
	if len(members) == 0 {
		return in
	}
	var lines []string
	for _, name := range members {
		key, values := strings.TrimPrefix(name, in.Field.Name+"."), f.input[name]
		if key == "" && f.isEmptyObject(name) {
			continue
		}
		line, err := in.lineOf(key, between, values)
		if err == nil {
			lines = append(lines, line)
		} else if present, has := needless[key]; !has || !slices.Equal(values, []string{present}) {
			f.rejected = append(f.rejected, Fault{Field: in.Field.Name, Message: i18n.M("%s", err)})
		}
	}
	in.given, in.Field.given = []string{strings.Join(lines, "\n")}, true
	return in.Optional()
}

func (in *Input[T]) lineOf(key, between string, values []string) (string, error) {
	line := key + between + strings.TrimSpace(values[0])
	value, err := in.parse([]string{line})
	read := strings.Join(in.format(value), "\n")
	switch {
	case len(values) > 1:
		return "", i18n.M("Give one value, not a list.")
	case err != nil:
		return "", err
	case strings.Contains(key, "=") || strings.Contains(read, "\n") ||
		!slices.Equal(strings.Fields(read), strings.Fields(line)):
		return "", i18n.M("%s would not be read as one key with one value.", line)
	}
	return line, nil
}

// membersOf names, in order, the input that gives a field as an object.
func (f *Form) membersOf(field *Field) []string {
	if !field.TakesObject {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.input)), func(name string) bool { return !field.hasMember(name) })
}

func (f *Field) hasMember(name string) bool {
	return f.TakesObject && strings.HasPrefix(name, f.Name+".")
}
