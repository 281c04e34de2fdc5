package form

import (
	"encoding/hex"
	"net"
	"regexp"
	"strings"
	"unicode"

	"decort-console/internal/i18n"
)

const macBytes = 6

var (
	macSeparators = regexp.MustCompile(`[:.\p{Pd}\pZ]+`)
	// macOS and Solaris print a byte without its leading zero.
	shortBytes = regexp.MustCompile(`^[[:xdigit:]]{1,2}(:[[:xdigit:]]{1,2}){5}$`)
)

// ParseMAC reads a hardware address in any of its usual spellings, and gives it in lower case, with colons.
func ParseMAC(text string) (string, error) {
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }) {
		return "", i18n.M("This has a Cyrillic letter. Type it in a Latin layout.")
	}
	refusal := i18n.M("Use a MAC address such as 52:54:00:12:34:56.")
	var address net.HardwareAddr
	for _, group := range macSeparators.Split(text, -1) {
		if len(group) == 1 && shortBytes.MatchString(text) {
			group = "0" + group
		}
		bytes, err := hex.DecodeString(group) // which refuses the odd groups of 192.168.100.200
		if err != nil {
			return "", refusal
		}
		address = append(address, bytes...)
	}
	if len(address) != macBytes {
		return "", refusal
	}
	return address.String(), nil
}

// MAC declares a hardware address.
func (f *Form) MAC(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, ParseMAC, same)
}
