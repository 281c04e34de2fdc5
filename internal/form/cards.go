package form

import (
	"net/url"
	"strings"

	"decort-console/internal/i18n"
)

// A Card is a usual answer, which fills in other fields when it is pressed. It is never part of a request.
type Card struct {
	Title, Detail i18n.Message
	Fill          url.Values
}

// A CardSet is the cards for some fields. Missing says if there are others, which could not be read.
type CardSet struct {
	Cards   []Card
	Missing i18n.Message
}

// Cards adds a place for cards, which is drawn once it has some.
func (f *Form) Cards(name string, label i18n.Key) *Field {
	field := &Field{Name: name, Label: label, Control: Cards}
	last := f.Sections[len(f.Sections)-1]
	last.Fields = append(last.Fields, field)
	return field
}

// Holds reports whether the fields have a card's values already, in any spelling. An absent field is empty or false.
func (f *Form) Holds(card Card) bool {
	for name, values := range card.Fill {
		field, wanted := f.Field(name), strings.Join(values, "")
		if field == nil && wanted != "" && wanted != "false" {
			return false
		}
		if field != nil && digestOf(field.Control, field.spell()) != digestOf(field.Control, values) {
			return false
		}
	}
	return true
}

// Fill gives input the values of a card, from its encoded Fill. They count as asked for, whatever was seen.
func Fill(input url.Values, seen Seen, encoded string) {
	fill, _ := url.ParseQuery(encoded) // what cannot be read fills in nothing
	for name, values := range fill {
		input[name] = values
		delete(seen, name)
	}
}
