package form

import (
	"net"
	"net/netip"
	"regexp"
	"strings"

	"decort-console/internal/i18n"
)

var (
	// ipconfig adds a word such as (Preferred).
	addressNote = regexp.MustCompile(`\pZ*\(\pL+\)$`)
	// The keypad of a Russian layout types commas.
	fourNumbers = regexp.MustCompile(`^\d+[.,]\d+[.,]\d+[.,]\d+$`)
	leadingZero = regexp.MustCompile(`(^|[.,])0\d`)
	// beforeMask parts an address from its mask, as routers and ifconfig write them.
	beforeMask = regexp.MustCompile(`(?i)[\pZ\t]*[/\\][\pZ\t]*|[\pZ\t]+(?:(?:net)?mask[\pZ\t]+)?`)
)

// ParseIP reads a host's IPv4 address, also with the length of its network, as ip addr prints it.
func ParseIP(text string) (string, error) {
	text = addressNote.ReplaceAllString(text, "")
	if host, err := netip.ParsePrefix(text); err == nil && host.Addr().Is4() {
		if host == host.Masked() && !host.IsSingleIP() {
			return "", i18n.M("That is a network. Give one address.")
		}
		return host.Addr().String(), nil
	}
	address, err := parseAddress(text)
	if err != nil {
		return "", err
	}
	return address.String(), nil
}

func parseAddress(text string) (none netip.Addr, err error) {
	address, err := netip.ParseAddr(strings.ReplaceAll(text, ",", "."))
	_, socketErr := netip.ParseAddrPort(text)
	switch {
	case err == nil && address.Is4():
		return address, nil
	case err == nil:
		return none, i18n.M("That is IPv6. Use an IPv4 address such as 192.168.1.10.")
	case socketErr == nil:
		return none, i18n.M("Use an IPv4 address without a port.")
	case !fourNumbers.MatchString(text):
		return none, i18n.M("Use an IPv4 address such as 192.168.1.10.")
	case leadingZero.MatchString(text):
		return none, i18n.M("Use an IPv4 address without leading zeros. Some programs read 010 as 10, and others as 8.")
	}
	return none, i18n.M("Use an IPv4 address whose numbers are from 0 to 255.")
}

// IP declares an IPv4 address.
func (f *Form) IP(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, ParseIP, same).inFormat("ipv4")
}

// ParseNetwork reads an IPv4 network with its length, its mask, or the inverse mask of an access list.
func ParseNetwork(text string) (none netip.Prefix, err error) {
	if strings.Contains(text, "/") {
		text = strings.Join(strings.Fields(text), "")
	}
	parts := beforeMask.Split(text, 2)
	if !fourNumbers.MatchString(parts[0]) {
		return none, i18n.M("Use a network such as 192.168.1.0/24.")
	}
	address, err := parseAddress(parts[0])
	if err != nil {
		return none, err
	}
	if len(parts) == 1 {
		return none, i18n.M("Use a network with its length or mask, such as 192.168.1.0/24.")
	}
	network, err := withMask(address, parts[1])
	if err == nil && network != network.Masked() {
		return none, i18n.M("That is an address inside a network. The network is %s.", network.Masked())
	}
	return network, err
}

func withMask(address netip.Addr, text string) (none netip.Prefix, err error) {
	if network, err := netip.ParsePrefix(address.String() + "/" + text); err == nil {
		return network, nil
	}
	dotted, err := parseAddress(text)
	if err != nil {
		return none, i18n.M("Use a network such as 192.168.1.0/24.")
	}
	if address.IsUnspecified() && text == "255.255.255.255" {
		return none, i18n.M("That is every address in an access list, and one in a route. Write 0.0.0.0/0 for all.")
	}
	m := dotted.As4()
	for _, mask := range []net.IPMask{m[:], {^m[0], ^m[1], ^m[2], ^m[3]}} {
		if ones, size := mask.Size(); size > 0 {
			return netip.PrefixFrom(address, ones), nil
		}
	}
	return none, i18n.M("%s is not a mask: its ones must come before its zeros, as in 255.255.255.0.", text)
}

// CIDR declares an IPv4 network, such as 192.168.1.0/24.
func (f *Form) CIDR(into *string, name string, label i18n.Key) *Input[string] {
	return Declare(f, into, name, label, TextBox, func(text string) (string, error) {
		network, err := ParseNetwork(text)
		return network.String(), err
	}, same).Example("192.168.1.0/24")
}

// unusableRanges are those in which no host of a network can have its address.
var unusableRanges = []struct {
	network netip.Prefix
	use     i18n.Key
}{
	{netip.MustParsePrefix("0.0.0.0/8"), "hosts that have no address yet"},
	{netip.MustParsePrefix("127.0.0.0/8"), "loopback"},
	{netip.MustParsePrefix("169.254.0.0/16"), "link-local addresses"},
	{netip.MustParsePrefix("224.0.0.0/4"), "multicast"},
	{netip.MustParsePrefix("240.0.0.0/4"), "future use and broadcast"},
}

// HostNetwork declares the CIDR of a new network, whose addresses are given to hosts.
func (f *Form) HostNetwork(into *string, name string, label i18n.Key) *Input[string] {
	return f.CIDR(into, name, label).Check(func(cidr string) error {
		for _, r := range unusableRanges {
			if r.network.Overlaps(netip.MustParsePrefix(cidr)) {
				return i18n.M("%s is reserved for %s. Choose a network outside it.", r.network, r.use)
			}
		}
		return nil
	})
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
