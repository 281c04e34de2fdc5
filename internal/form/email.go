package form

import (
	"net/mail"
	"regexp"
	"strings"

	"decort-console/internal/i18n"
)

// namedAddress is an address as a mail program copies it: Anna Petrova <anna@example.com>.
var namedAddress = regexp.MustCompile(`(?:"[^"]*"\s*|[^,;\n<>@"]*)<([^<>]*)>`)

func withoutNames(text string) string { return namedAddress.ReplaceAllString(text, " $1 ") }

func parseEmail(text string) (string, error) {
	text = strings.TrimPrefix(strings.TrimSpace(withoutNames(text)), "mailto:")
	if address, err := mail.ParseAddress(text); err != nil || address.Address != text {
		return "", i18n.M("Use an address such as name@example.com.")
	}
	return text, nil
}

// Email declares an e-mail address, and drops the name that may come with it.
func (f *Form) Email(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, parseEmail, same)
}

// Emails declares a List of them.
func (f *Form) Emails(into *[]string, name string, label i18n.Key) *Input[[]string] {
	return List(f, into, name, label, parseEmail, same).rewritten(withoutNames)
}
