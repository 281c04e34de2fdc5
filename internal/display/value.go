// Package display holds what pages show, as plain data: values, tables, meters, trees and buttons.
// The catalog fills it in, and the views draw it.
package display

import (
	"cmp"
	"strings"
	"time"

	"decort-console/internal/decort"
	"decort-console/internal/i18n"
)

// Tone colours a badge.
type Tone string

// The tones.
const (
	Good     Tone = "good"
	Idle     Tone = "idle"
	Changing Tone = "changing"
	Caution  Tone = "caution"
	Bad      Tone = "bad"
)

// A Ref points at a detail page.
type Ref struct{ Kind, ID string }

// A Value is something to show in a cell or as a fact. The zero Value is drawn as a dash.
type Value struct {
	Text i18n.Message
	Unit i18n.Key
	// Sentence stands on a page for a Text that is a code, which is then on hover. It may be nil.
	Sentence *i18n.Message
	// Number is what it sorts by, ahead of Text.
	Number float64
	// A value may lead to one resource, to a list of them, or to another of our pages.
	Link Ref
	List *Related
	URL  string
	// Mono values are identifiers, and copy on click.
	Mono bool
	// Size values have their Number in megabytes.
	Size bool
	Tone Tone
	Time time.Time
	// Meter is drawn beside the text.
	Meter *Meter
	// Note explains a gauge or a badge. Files leave it out.
	Note i18n.Message
	// Parts are shown side by side.
	Parts []Value
}

// IsZero reports whether there is nothing to show.
func (v Value) IsZero() bool { return v.Text.IsZero() && v.Time.IsZero() && len(v.Parts) == 0 }

// Message is the value's text with its unit, for use in a sentence.
func (v Value) Message() i18n.Message {
	if v.Unit == "" {
		return v.Text
	}
	return i18n.M("%s %s", v.Text, v.Unit)
}

// Listing makes the value lead to a kind's list. The query must be one that the kind's Filters can spell.
func (v Value) Listing(kind string, q decort.Query) Value {
	v.List = &Related{Kind: kind, Query: q}
	return v
}

// Text shows somebody else's text as it is.
func Text[S ~string](text S) Value { return Value{Text: i18n.Raw(text)} }

// Say shows a message of ours.
func Say(key i18n.Key, args ...any) Value { return Value{Text: i18n.M(key, args...)} }

// Mono shows an identifier or an address.
func Mono[S ~string](text S) Value { return Value{Text: i18n.Raw(text), Mono: true} }

// Count shows a number.
func Count[N int | float64](n N) Value {
	return Value{Text: i18n.Raw(i18n.Number(float64(n))), Number: float64(n)}
}

// MB shows a size that is counted in megabytes.
func MB[N int | float64](mb N) Value {
	number, unit := i18n.ScaleMB(float64(mb))
	return Value{Text: i18n.Raw(number), Unit: unit, Number: float64(mb), Size: true}
}

// GB shows a size that is counted in gigabytes.
func GB[N int | float64](gb N) Value { return MB(float64(gb) * 1024) }

// Pool shows a storage pool with its SEP's name if that is among the known, and otherwise with its ID.
func Pool(name decort.PoolName, known []decort.SEP) Value {
	for _, sep := range known {
		if pool, ok := name.In(sep.ID); ok {
			return Text(sep.Name + " / " + pool)
		}
	}
	if sep, pool, ok := strings.Cut(strings.TrimPrefix(string(name), "sep"), "_"); ok {
		return Say("%s, on storage %s", pool, sep)
	}
	return Mono(name)
}

// Flag shows yes or no.
func Flag(on bool) Value { return Value{Text: i18n.YesNo(on)} }

// When shows a time, relative to now.
func When(at decort.Unix) Value { return Value{Time: at.Time(), Number: float64(at)} }

// Badge shows a state.
func Badge(tone Tone, word i18n.Key) Value { return Value{Text: i18n.M(word), Tone: tone} }

// Link shows a name that leads to its object. With no ID it shows nothing, and with no name, the ID.
func Link(kind string, id decort.ID, name string) Value {
	if id <= 0 {
		return Value{}
	}
	return Value{Text: i18n.Raw(cmp.Or(name, "#"+id.String())), Link: Ref{kind, id.String()}}
}

// Join shows the values that are not empty, side by side.
func Join(values ...Value) Value {
	return Each(values, func(v Value) Value { return v })
}

// Each shows a value for each item, side by side.
func Each[T any](items []T, show func(T) Value) Value {
	var joined Value
	for _, item := range items {
		if part := show(item); !part.IsZero() {
			joined.Parts = append(joined.Parts, part)
		}
	}
	return joined
}

// Plain words the value as text, for CSV.
func (v Value) Plain(lang i18n.Lang) string {
	switch {
	case !v.Time.IsZero():
		return v.Time.UTC().Format(time.DateTime)
	case len(v.Parts) > 0:
		parts := make([]string, len(v.Parts))
		for i, part := range v.Parts {
			parts[i] = part.Plain(lang)
		}
		return strings.Join(parts, ", ")
	}
	return strings.TrimSpace(v.Text.In(lang) + " " + v.Unit.In(lang))
}
