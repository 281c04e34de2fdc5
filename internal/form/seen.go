package form

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// A browser sends every field, whether or not the person touched it. This file tells the two apart, so that a value
// which was left alone is never taken for a change, however long the form was open.

// Seen has, for each field, a digest of the default that the form showed.
type Seen map[string]string

// stillChanged is no default's digest. It keeps a field among ChangedSinceSeen until the form is confirmed,
// as the person may be about to press its button when the news arrives.
const stillChanged = "changed"

// The browser's script puts typedMark before the digest of a field that was typed in, whatever came of that.
// listMark begins the ticks of a list of checkboxes, which stand in place of a digest.
const (
	typedMark = "!"
	listMark  = "="
)

// IgnoringTyping makes a field that was typed in, but has the value that it showed, count as left alone.
func (s Seen) IgnoringTyping() Seen {
	plain := Seen{}
	for name, digest := range s {
		plain[name] = strings.TrimPrefix(digest, typedMark)
	}
	return plain
}

// ParseSeen reads what String wrote. What it cannot read is left out, and those fields count as asked for.
func ParseSeen(text string) Seen {
	values, _ := url.ParseQuery(text)
	seen := Seen{}
	for name := range values {
		seen[name] = values.Get(name)
	}
	return seen
}

func (s Seen) String() string {
	values := url.Values{}
	for name, digest := range s {
		values.Set(name, digest)
	}
	return values.Encode()
}

// Reopen is New for input from a form that was shown. A field that comes back as it was seen takes its present default.
func Reopen(input url.Values, seen Seen) *Form {
	f := New(input)
	f.seen = seen
	return f
}

// digestOf is the same for a default and for what a browser sends back for it.
func digestOf(control Control, values []string) string {
	text := clean(strings.Join(values, "\n"))
	switch control {
	case Checkbox:
		text = strconv.FormatBool((&Field{Values: values}).Ticked())
	case Checkboxes:
		return listMark + strings.Join(slices.Sorted(strings.SplitSeq(text, "\n")), "\n")
	case SizeBox:
		text = fromRussianUnits.Replace(text)
	case TextArea, FileArea:
	default: // which holds one line
		text = strings.ReplaceAll(text, "\n", "")
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// givenFor returns the input for a field, or nil if there is none or the field was left alone.
func (f *Form) givenFor(field *Field) []string {
	given := f.input[field.Name]
	if digestOf(field.Control, given) == f.seen[field.Name] {
		return nil
	}
	return given
}

// AskedUnder is the input with a prefix that was not left alone, for a form that is then adopted under it.
func (f *Form) AskedUnder(prefix string) url.Values {
	asked := url.Values{}
	for name, given := range f.input {
		// Its control is not known until that form is declared.
		leftAlone := slices.ContainsFunc([]Control{TextBox, SizeBox, TextArea, Checkbox, Checkboxes}, func(c Control) bool {
			return digestOf(c, given) == f.seen[name]
		})
		if own, ok := strings.CutPrefix(name, prefix); ok && own != "" && !leftAlone {
			asked[own] = given
		}
	}
	return asked
}

// withOwnTicks applies the ticks that the person changed in a list of checkboxes to the list as it is now.
// Any other input is returned as it is.
func (f *Field) withOwnTicks(given []string) []string {
	list, isList := strings.CutPrefix(f.seen, listMark)
	if !isList || f.Control != Checkboxes {
		return given
	}
	seen := strings.Split(list, "\n")
	unticked := func(key string) bool { return slices.Contains(seen, key) && !slices.Contains(given, key) }
	ticks := slices.DeleteFunc(slices.Clone(f.defaults), unticked)
	for _, key := range given {
		if !slices.Contains(seen, key) && !slices.Contains(ticks, key) {
			ticks = append(ticks, key)
		}
	}
	return ticks
}

// Asked reports whether the field's value is part of the request, and not just the resource's own.
func (f *Field) Asked() bool { return f.given || f.suggested }

// Seen is what the form is to send back with its fields. It leaves out those that are asked for with their default's
// own value, so that they stay asked for.
func (f *Form) Seen() Seen {
	seen := Seen{}
	for _, field := range f.fields {
		digest := digestOf(field.Control, field.defaults)
		askedAsItIs := field.Asked() && digest == digestOf(field.Control, field.Values)
		if field.Control != Repeater && !field.suggested && !askedAsItIs {
			seen[field.Name] = digest
		}
	}
	for _, field := range f.ChangedSinceSeen() {
		seen[field.Name] = stillChanged
	}
	return seen
}

// ChangedSinceSeen lists the fields that the person changed, and whose default has changed too since they saw it.
func (f *Form) ChangedSinceSeen() []*Field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(field *Field) bool {
		if !field.given || field.seen == "" || field.Control == Checkboxes { // whose ticks are merged instead
			return true
		}
		present := digestOf(field.Control, field.defaults)
		return field.seen == present || digestOf(field.Control, field.Values) == present
	})
}

// Asked is the input of the fields that are Asked for.
func (f *Form) Asked() url.Values {
	values := f.Values()
	for _, field := range f.fields {
		if !field.Asked() && field.stored == nil {
			delete(values, field.Name)
		}
	}
	return values
}

// Differing is like Asked, without the fields that were sent as their defaults are.
func (f *Form) Differing() url.Values {
	values := f.Asked()
	for _, field := range f.fields {
		if !field.suggested && digestOf(field.Control, field.defaults) == digestOf(field.Control, field.Values) {
			delete(values, field.Name)
		}
	}
	return values
}
