package i18n

import (
	"cmp"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// A Collator orders text as people do: vm2 before vm10, ё with е, and without regard to case.
// English and Russian share one order. It is not safe for concurrent use.
type Collator struct {
	rules  *collate.Collator
	buffer collate.Buffer
}

// NewCollator makes a Collator.
func NewCollator() *Collator {
	return &Collator{rules: collate.New(language.Russian, collate.IgnoreCase)}
}

// Key gives a string that compares byte by byte as the text does for people.
func (c *Collator) Key(text string) string {
	c.buffer.Reset()
	return string(c.rules.KeyFromString(&c.buffer, digitRun.ReplaceAllStringFunc(text, withLength)))
}

var digitRun = regexp.MustCompile(`\d+`)

// withLength makes numbers sort by value. The option collate.Numeric puts vm0-a after vm1-a.
func withLength(digits string) string {
	digits = strings.TrimLeft(digits, "0")
	return fmt.Sprintf("%02d%s", len(digits), digits)
}

// SortByText sorts items as a Collator orders their texts. The result does not depend on the order that
// different texts came in.
func SortByText[T any](items []T, text func(T) string) {
	if len(items) < 2 {
		return
	}
	collator, keys := NewCollator(), make(map[string]string, len(items))
	for _, item := range items {
		keys[text(item)] = collator.Key(text(item))
	}
	slices.SortStableFunc(items, func(a, b T) int {
		return cmp.Or(cmp.Compare(keys[text(a)], keys[text(b)]), cmp.Compare(text(a), text(b)))
	})
}

// Sorted gives names in the order of SortByText.
func Sorted[S ~string](names iter.Seq[S]) []S {
	sorted := slices.Collect(names)
	SortByText(sorted, func(name S) string { return string(name) })
	return sorted
}
