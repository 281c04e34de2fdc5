package form

import (
	"regexp"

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
	in := List(f, into, name, label, parse, format)
	parseList := in.parse
	in.parse = func(values []string) ([]T, error) {
		tight := make([]string, len(values))
		for i, value := range values {
			tight[i] = looseSlash.ReplaceAllString(looseDash.ReplaceAllString(value, "-"), "/")
		}
		return parseList(tight)
	}
	return in.resolve()
}
