package form

import (
	"encoding/hex"
	"net"
	"strings"

	"decort-console/internal/i18n"
)

const macBytes = 6

var macSeparators = strings.NewReplacer(":", "", "-", "", ".", "", " ", "")

// MAC declares a hardware address, in any of its usual spellings. The value is in lower case, with colons.
func (f *Form) MAC(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, func(text string) (string, error) {
		address, err := hex.DecodeString(macSeparators.Replace(text))
		if err != nil || len(address) != macBytes {
			return "", i18n.M("Use a MAC address such as 52:54:00:12:34:56.")
		}
		return net.HardwareAddr(address).String(), nil
	}, same)
}
