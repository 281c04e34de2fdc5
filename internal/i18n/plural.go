package i18n

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

// pluralForms is the order in which a text lists a word's forms: {network|networks} and {сеть|сети|сетей}.
var pluralForms = map[Lang][]plural.Form{
	English: {plural.One, plural.Other},
	Russian: {plural.One, plural.Few, plural.Many},
}

// placeholderOrForms matches %s, %[2]s and {one|other}. It captures the argument's number and the forms.
var placeholderOrForms = regexp.MustCompile(`%(?:\[(\d)\])?s|\{([^{}%]*\|[^{}%]*)\}`)

// choosePlurals replaces each list of forms with the one that agrees with the last argument before it.
func choosePlurals(format string, lang Lang, args []Message) string {
	if !strings.Contains(format, "|") {
		return format
	}
	position := 0 // of the last argument, counted from 1 as fmt does
	return placeholderOrForms.ReplaceAllStringFunc(format, func(match string) string {
		groups := placeholderOrForms.FindStringSubmatch(match)
		switch number, list := groups[1], groups[2]; {
		case number != "":
			position, _ = strconv.Atoi(number) // it is one digit
		case list == "":
			position++
		case position >= 1 && position <= len(args):
			forms := strings.Split(list, "|")
			return forms[min(formIndex(lang, args[position-1].Text), len(forms)-1)]
		}
		return match
	})
}

// formIndex takes the count as text, which is how a Message stores it.
func formIndex(lang Lang, count string) int {
	const fractionForm = 1 // "1.5 minutes" and "1,5 минуты"
	n, err := strconv.Atoi(strings.TrimPrefix(count, "-"))
	if err != nil {
		return fractionForm
	}
	form := plural.Cardinal.MatchPlural(language.Make(string(lang)), n, 0, 0, 0, 0)
	return max(slices.Index(pluralForms[lang], form), 0)
}
