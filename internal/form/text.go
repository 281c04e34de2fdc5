package form

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"decort-console/internal/i18n"
)

const (
	maxLine     = 1000
	maxDocument = 256 << 10
	maxItems    = 1000
)

func same(text string) string { return text }

func line(text string) (string, error) {
	switch {
	case utf8.RuneCountInString(text) > maxLine:
		return "", i18n.M("Use at most %s characters.", maxLine)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return "", i18n.M("Use one line of plain text.")
	}
	return text, nil
}

func document(text string) (string, error) {
	switch {
	case len(text) > maxDocument:
		return "", i18n.M("Use at most %s KB of text.", maxDocument>>10)
	case !utf8.ValidString(text) || strings.ContainsAny(text, "\x00\ufffd"):
		return "", i18n.M("This is not UTF-8 text. Save the file as UTF-8 and try again.")
	}
	return text, nil
}

// Text declares one line of text.
func (f *Form) Text(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, line, same)
}

// Password declares a secret, which is taken exactly as typed.
func (f *Form) Password(into *string, name string, label i18n.Key) *Input[string] {
	in := Declare(f, into, name, label, PasswordBox, line, same)
	in.Field.Secret = true
	return in
}

// Document declares pasted or uploaded text, such as cloud-init. It may hold secrets.
func (f *Form) Document(into *string, name string, label i18n.Key) *Input[string] {
	in := Declare(f, into, name, label, FileArea, document, same)
	in.Field.Secret = true
	return in
}

// ExactDocument is a Document that keeps the spaces and line ends around it, to which YAML gives a meaning.
func (f *Form) ExactDocument(into *string, name string, label i18n.Key) *Input[string] {
	in := declare(f, into, name, label, FileArea, func(values []string) (string, error) {
		if len(values) > 1 {
			return "", i18n.M("Give one value, not a list.")
		}
		return document(plainLines.Replace(values[0]))
	}, func(text string) []string { return []string{text} })
	in.Field.Secret = true
	return in
}

// Bool declares a checkbox, off by default.
func (f *Form) Bool(into *bool, name string, label i18n.Key) *Input[bool] {
	return Declare(f, into, name, label, Checkbox, parseBool, strconv.FormatBool).Optional()
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "on", "yes", "y", "1", "да", "истина":
		return true, nil
	case "false", "off", "no", "n", "0", "нет", "ложь":
		return false, nil
	}
	return false, i18n.M("Use true or false.")
}

// Ticked reports whether a checkbox is on, in any spelling of that.
func (f *Field) Ticked() bool {
	for _, value := range slices.Backward(f.Values) {
		value = clean(value)
		if value != "" {
			on, _ := parseBool(value)
			return on
		}
	}
	return false
}

// List declares items that are parted by commas, semicolons, spaces or new lines. Repeats are dropped.
func List[T comparable](
	f *Form, into *[]T, name string, label i18n.Key, parse func(string) (T, error), format func(T) string,
) *Input[[]T] {
	return many(f, into, name, label, TextArea, partsItems, parse, format)
}

func partsItems(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) }

// Words declares a List of plain words.
func (f *Form) Words(into *[]string, name string, label i18n.Key) *Input[[]string] {
	return List(f, into, name, label, line, same)
}

var hashedID = regexp.MustCompile(`^#(\d+)$`)

// WithoutHash reads an ID as pages show it, such as #102. Any other text stays as it is.
func WithoutHash(text string) string { return hashedID.ReplaceAllString(text, "$1") }

// Keys declares a List of resources' IDs. Most are numbers, but a user's is a name.
func (f *Form) Keys(into *[]string, name string, label i18n.Key) *Input[[]string] {
	in := List(f, into, name, label, func(text string) (string, error) { return line(WithoutHash(text)) }, same)
	in.Field.Type.Name, in.Field.Type.OrText = Integer, true
	return in
}

func many[T comparable](
	f *Form, into *[]T, name string, label i18n.Key, control Control, parts func(rune) bool,
	parse func(string) (T, error), format func(T) string,
) *Input[[]T] {
	return declare(f, into, name, label, control,
		func(values []string) ([]T, error) {
			words := strings.FieldsFunc(clean(strings.Join(values, "\n")), parts)
			if len(words) > maxItems {
				return nil, i18n.M("Give at most %s items.", maxItems)
			}
			var list []T
			for _, word := range words {
				item, err := parse(clean(word))
				if err != nil {
					return nil, i18n.M("%s: %s", word, err)
				}
				if !slices.Contains(list, item) {
					list = append(list, item)
				}
			}
			return list, nil
		},
		func(list []T) []string {
			words := make([]string, len(list))
			for i, item := range list {
				words[i] = format(item)
			}
			return words
		})
}

var quoted = regexp.MustCompile("^[\"'`«“„‘](.*\\S.*)[\"'`»”“’]$")

// WithoutQuotes drops the quotes and spaces that come with a value that is copied from code or from a message.
func WithoutQuotes(text string) string {
	return strings.TrimSpace(quoted.ReplaceAllString(strings.TrimSpace(text), "$1"))
}

// Search declares the optional text that a list is searched for.
func (f *Form) Search(into *string) {
	parse := func(text string) (string, error) { return line(WithoutQuotes(text)) }
	Declare(f, into, "q", "Search", TextBox, parse, same).Optional()
}
