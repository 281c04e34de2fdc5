package form

import (
	"net/netip"
	"strings"

	"decort-console/internal/i18n"
)

// ParseIP checks an IPv4 address.
func ParseIP(text string) (string, error) {
	if address, err := netip.ParseAddr(text); err != nil || !address.Is4() {
		return "", i18n.M("Use an IPv4 address such as 192.168.1.10.")
	}
	return text, nil
}

// IP declares an IPv4 address.
func (f *Form) IP(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, ParseIP, same).inFormat("ipv4")
}

// CIDR declares an IPv4 network, such as 192.168.1.0/24.
func (f *Form) CIDR(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, func(text string) (string, error) {
		network, err := netip.ParsePrefix(strings.Join(strings.Fields(text), ""))
		switch {
		case err != nil || !network.Addr().Is4():
			return "", i18n.M("Use a network such as 192.168.1.0/24.")
		case network != network.Masked():
			return "", i18n.M("That is an address inside a network. The network is %s.", network.Masked())
		}
		return network.String(), nil
	}, same).Example("192.168.1.0/24")
}

// Inside is a check that an address lies in a network. It passes if the network is not known.
func Inside(cidr string) func(string) error {
	return func(ip string) error {
		network, err := netip.ParsePrefix(cidr)
		if address, _ := netip.ParseAddr(ip); err == nil && !network.Contains(address) {
			return i18n.M("%s is outside the network %s.", ip, network.Masked())
		}
		return nil
	}
}
