package resource

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
)

// A searchText is what a person typed into a search, with what it may stand for besides a name or an ID.
type searchText struct {
	name string
	// address is a whole one, which the controller can look for. It cannot look for the rest.
	address     string
	addressPart string
	network     netip.Prefix
	// mac is a whole MAC address or some of its bytes, in lower case with colons.
	mac              string
	tagKey, tagValue string
}

var (
	// addressInText finds the host in a URL, in user@host and in host:port.
	addressInText = regexp.MustCompile(`^(?:\w+://)?(?:[\w.-]+@)?(\d+\.\d+\.\d+\.\d+)(?::\d+)?(?:/.*)?$`)
	addressPart   = regexp.MustCompile(`^(\d{1,3}(?:\.\d{1,3}){1,2}\.?)(?:\*(?:\.\*)?)?$`)
	macPart       = regexp.MustCompile(`^[0-9a-f]{2}(:[0-9a-f]{2})+(:[0-9a-f]?)?$`)
)

func parseSearch(text string) searchText {
	text = form.WithoutQuotes(text)
	s := searchText{name: text}
	network, networkErr := form.ParseNetwork(text)
	mac, macErr := form.ParseMAC(text)
	key, value, isTag := strings.Cut(text, "=")
	switch {
	case networkErr == nil && !network.IsSingleIP():
		s.network = network
	case addressInText.MatchString(text):
		s.address = addressInText.ReplaceAllString(text, "$1")
	case addressPart.MatchString(text):
		s.addressPart = addressPart.ReplaceAllString(text, "$1")
	case macErr == nil:
		s.mac = mac
	case macPart.MatchString(strings.ToLower(text)):
		s.mac = strings.ToLower(text)
	case isTag:
		s.tagKey, s.tagValue = strings.TrimSpace(key), strings.TrimSpace(value)
	}
	return s
}

func (s searchText) isInNameOf(record decort.Record) bool {
	return strings.Contains(strings.ToLower(record.Identity().Name), strings.ToLower(s.name))
}

func (s searchText) isKeyOf(record decort.Record) bool {
	return record.Key() == strings.TrimPrefix(s.name, "#")
}

// isRange reports whether the text stands for many addresses.
func (s searchText) isRange() bool { return s.addressPart != "" || s.network.IsValid() }

// findsAddress takes an address or a network as a row shows it. A part that ends with a dot is an address's
// start. Any other may begin at any of its numbers.
func (s searchText) findsAddress(shown string) bool {
	host, _, _ := strings.Cut(shown, "/")
	address, err := netip.ParseAddr(host)
	switch {
	case err != nil:
		return false
	case s.address != "":
		return host == s.address
	case strings.HasSuffix(s.addressPart, "."):
		return strings.HasPrefix(host, s.addressPart)
	case s.addressPart != "":
		return strings.Contains("."+host, "."+s.addressPart)
	}
	return s.network.Contains(address)
}

func (s searchText) findsMAC(macs []string) bool {
	return slices.ContainsFunc(macs, func(mac string) bool { return strings.Contains(strings.ToLower(mac), s.mac) })
}

// findsTag takes any value if the text has none.
func (s searchText) findsTag(tags map[string]string) bool {
	for key, value := range tags {
		if strings.EqualFold(key, s.tagKey) && (s.tagValue == "" || strings.EqualFold(value, s.tagValue)) {
			return true
		}
	}
	return false
}
