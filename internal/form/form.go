// Package form declares typed fields. One declaration renders, parses HTML or JSON input, and validates.
//
// A field is parsed as it is declared, so later fields may depend on earlier values through a plain if.
package form

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"decort-console/internal/i18n"
)

// Control is how a field is drawn.
type Control int

// The controls.
const (
	TextBox Control = iota
	NumberBox
	PasswordBox
	TextArea
	// FileArea is a text area that can be filled from a file.
	FileArea
	Checkbox
	Select
	Checkboxes
	// Picker searches the controller as the person types.
	Picker
	// Repeater holds rows of other fields.
	Repeater
	DateTimeBox
	// Hidden carries a value that the person chose on another page.
	Hidden
	// SizeBox is a TextBox for a number and a unit, which is shown in the reader's language.
	SizeBox
	// Cards hold no value of their own.
	Cards
)

// A Field is one input, as a view needs it.
type Field struct {
	Name    string
	Label   i18n.Key
	Control Control
	Type    Type
	// Values is the input as it was typed, or the default.
	Values      []string
	Error       i18n.Message
	Hint        i18n.Message
	Placeholder string
	Required    bool
	// Secret input is never kept in the browser in the clear.
	Secret bool
	// A Concealed field is not drawn, as cards set it or it has nothing to offer. It keeps its value.
	Concealed bool
	// Saving is zero unless what is typed can be kept for next time.
	Saving Saving
	CardSet
	// Options are the choices of a Select or of Checkboxes, and the suggestions of a TextBox.
	Options []Option
	// Chosen is what a Picker's value stands for.
	Chosen Option
	// Search lists a Picker's options. more is set if there are others beyond them.
	Search func(text string) (options []Option, more bool, err error)
	// TakesObject is set if a script may give its lines as the members of an object.
	TakesObject bool
	// Rows and CanAdd belong to a Repeater.
	Rows   [][]*Field
	CanAdd bool

	// given is set if the input changes the field, and suggested if its default
	// is a choice and not the resource's own value.
	given, suggested bool
	defaults         []string
	oneWay           bool
	// spell gives the field's value as its default would be given. A Repeater has none.
	spell func() []string
	// seen is the digest of the default that the person saw, if that is known.
	seen string
	// stored takes the place of Values in the form's own, unless it is nil.
	stored []string
}

// Saving says as what a field's text is saved, and names the field that chooses among such.
type Saving struct{ Kind, Chooser string }

// StoreAs makes a request hold other values for the field than it was given, such as the text that a name stood for.
func (f *Field) StoreAs(values ...string) { f.stored = append([]string{""}, values...) }

// Value is the field's single value.
func (f *Field) Value() string {
	if len(f.Values) == 0 {
		return ""
	}
	return f.Values[len(f.Values)-1]
}

// Default is what the field holds if it is left alone, as its options word it.
func (f *Field) Default() i18n.Message { return f.word(f.defaults) }

// Words is what the field holds, as its options word it.
func (f *Field) Words() i18n.Message {
	switch {
	case f.Control == Checkbox:
		return i18n.YesNo(f.Ticked())
	case f.Chosen.Value != "":
		return f.Chosen.Label
	}
	return f.word(strings.FieldsFunc(clean(strings.Join(f.Values, "\n")), func(r rune) bool { return r == '\n' }))
}

func (f *Field) word(values []string) i18n.Message {
	text := strings.Join(values, ", ")
	if f.Control == Checkbox {
		return i18n.YesNo(text == "true")
	}
	if i := slices.IndexFunc(f.Options, func(o Option) bool { return o.Value == text }); i >= 0 {
		return f.Options[i].Label
	}
	return i18n.Raw(text)
}

// An Option is one choice.
type Option struct {
	Value  string
	Label  i18n.Message
	Detail i18n.Message
}

// A Section is a run of fields under a heading.
type Section struct {
	Title  i18n.Key
	Folded bool
	Fields []*Field
}

// A Form collects fields and parses them from its input.
type Form struct {
	Sections []*Section
	input    url.Values
	seen     Seen
	fields   []*Field
	rejected []Fault
	// While a Repeater's row is declared, its fields get this prefix and go to this row.
	prefix string
	row    *[]*Field
}

// New starts a form. A field that input does not mention takes its default.
func New(input url.Values) *Form { return &Form{input: input, Sections: []*Section{{}}} }

// Section starts a new run of fields.
func (f *Form) Section(title i18n.Key) { f.Sections = append(f.Sections, &Section{Title: title}) }

// Folded starts a run of rare options, which is closed at first.
func (f *Form) Folded(title i18n.Key) {
	f.Sections = append(f.Sections, &Section{Title: title, Folded: true})
}

// Carry keeps the input of a field that is not asked for at present, unseen, for when it is again.
// It is no part of the request.
func (f *Form) Carry(name string, secret bool) {
	last := f.Sections[len(f.Sections)-1]
	last.Fields = append(last.Fields, &Field{Name: name, Values: f.input[name], Secret: secret, Concealed: true})
}

// Fields returns every field, those in rows too.
func (f *Form) Fields() []*Field { return f.fields }

// Field returns the field with that name, or nil.
func (f *Form) Field(name string) *Field {
	if i := slices.IndexFunc(f.fields, func(field *Field) bool { return field.Name == name }); i >= 0 {
		return f.fields[i]
	}
	return nil
}

// Values is the input with every default filled in. A picker has the ID of its choice, which outlasts a name.
func (f *Form) Values() url.Values {
	values := url.Values{}
	for _, field := range f.fields {
		values[field.Name] = append([]string{""}, field.Values...) // an empty field is not an absent one
		if field.Chosen.Value != "" {
			values.Set(field.Name, field.Chosen.Value)
		}
		if field.stored != nil {
			values[field.Name] = field.stored
		}
	}
	return values
}

// Adopt adds another form's fields and faults.
func (f *Form) Adopt(other *Form) {
	f.Sections = append(f.Sections, other.Sections...)
	f.fields, f.rejected = append(f.fields, other.fields...), append(f.rejected, other.rejected...)
}

// AdoptUnder adds some of another form's fields as one section, with a prefix to their names. That form was given the
// stored values under what is AskedUnder the prefix, so here those are its defaults.
func (f *Form) AdoptUnder(title i18n.Key, prefix string, other *Form, stored url.Values, wanted func(string) bool) {
	section := &Section{Title: title}
	for _, field := range other.fields {
		if !wanted(field.Name) {
			continue
		}
		if stored.Has(field.Name) {
			field.defaults = slices.DeleteFunc(slices.Clone(stored[field.Name]), func(v string) bool { return v == "" })
		}
		field.Name = prefix + field.Name
		field.seen = strings.TrimPrefix(f.seen[field.Name], typedMark)
		field.given, field.suggested = f.givenFor(field) != nil || len(f.membersOf(field)) > 0, false
		section.Fields = append(section.Fields, field)
	}
	f.Sections, f.fields = append(f.Sections, section), append(f.fields, section.Fields...)
	for _, fault := range other.rejected {
		if wanted(fault.Field) {
			f.rejected = append(f.rejected, fault)
		}
	}
}

func (f *Form) add(name string, label i18n.Key, control Control) *Field {
	field := &Field{Name: f.prefix + name, Label: label, Control: control, Required: true}
	field.seen = strings.TrimPrefix(f.seen[field.Name], typedMark)
	f.fields = append(f.fields, field)
	if f.row != nil {
		*f.row = append(*f.row, field)
	} else {
		last := f.Sections[len(f.Sections)-1]
		last.Fields = append(last.Fields, field)
	}
	return field
}

// A Fault is a message about one field.
type Fault struct {
	Field   string
	Message i18n.Message
}

func (f Fault) Error() string { return f.Field + ": " + f.Message.Error() }

// Unwrap lets a Fault be shown wherever a Message can.
func (f Fault) Unwrap() error { return f.Message }

// Invalid blames a field for something found outside its own declaration.
func Invalid(field string, key i18n.Key, args ...any) error {
	return Fault{Field: field, Message: i18n.M(key, args...)}
}

// Reject records a fault. One that names no field stands for the whole form.
func (f *Form) Reject(fault Fault) {
	if field := f.Field(fault.Field); field == nil {
		f.rejected = append(f.rejected, fault)
	} else if field.Error.IsZero() {
		field.Error = fault.Message
	}
}

// RejectUnknown faults input that no field took, so that a misspelt JSON key is not silently ignored.
func (f *Form) RejectUnknown() {
	for _, name := range slices.Sorted(maps.Keys(f.input)) {
		isMember := slices.ContainsFunc(f.fields, func(field *Field) bool { return field.hasMember(name) })
		if f.Field(name) == nil && !isMember && !f.isEmptyObject(name) {
			f.Reject(Fault{Field: name, Message: i18n.M("There is no such field here.")})
		}
	}
}

// Faults lists all that is wrong, in the order of the fields.
func (f *Form) Faults() []Fault {
	var faults []Fault
	for _, field := range f.fields {
		if !field.Error.IsZero() {
			faults = append(faults, Fault{Field: field.Name, Message: field.Error})
		}
	}
	return append(faults, f.rejected...)
}

// Valid reports whether every field declared so far is right.
func (f *Form) Valid() bool { return len(f.Faults()) == 0 }

// clean undoes what editors and terminals do to text: a BOM, CRLF, and spaces and unseen marks at the ends.
func clean(text string) string {
	return strings.TrimFunc(plainLines.Replace(text), func(r rune) bool { return unicode.IsSpace(r) || unseen(r) })
}

// unseen reports whether r is a zero-width space or a mark of direction, which Windows and chats copy with a text.
func unseen(r rune) bool {
	return r == '\u200b' || r == '\u2060' || unicode.Is(unicode.Bidi_Control, r)
}

var plainLines = strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n")
