package form

import (
	"regexp"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
)

var (
	looseDash  = regexp.MustCompile(`[\pZ\t]*(?:[-‐‑‒–—−]|\.\.+)[\pZ\t]*`)
	looseSlash = regexp.MustCompile(`[\pZ\t]*/[\pZ\t]*`)
)

// Ranges declares a List whose items may be ranges.
// However they are typed, parse gets them as "from-to" or "base/size".
func Ranges[T comparable](
	f *Form, into *[]T, name string, label i18n.Key, parse func(string) (T, error), format func(T) string,
) *Input[[]T] {
	return List(f, into, name, label, parse, format).rewritten(tightRanges)
}

func tightRanges(text string) string {
	return looseSlash.ReplaceAllString(looseDash.ReplaceAllString(text, "-"), "/")
}

var numberRange = regexp.MustCompile(`\b(\d{1,4})[\pZ\t]*\p{Pd}[\pZ\t]*(\d{1,4})\b`)

// Ints declares a List of whole numbers, in which 0-3 stands for each of the four, as in a list of CPUs.
func (f *Form) Ints(into *[]int, name string, label i18n.Key) *Input[[]int] {
	return List(f, into, name, label, ParseInt, strconv.Itoa).rewritten(spellRanges)
}

// spellRanges stops at more numbers than a List takes.
func spellRanges(text string) string {
	spelt := 0
	return numberRange.ReplaceAllStringFunc(text, func(span string) string {
		ends := numberRange.FindStringSubmatch(span)
		first, _ := strconv.Atoi(ends[1]) // the pattern lets only digits through
		last, _ := strconv.Atoi(ends[2])
		if last < first {
			return span
		}
		var numbers []string
		for n := first; n <= last && spelt <= maxItems; n++ {
			numbers = append(numbers, strconv.Itoa(n))
			spelt++
		}
		return strings.Join(numbers, ",")
	})
}
