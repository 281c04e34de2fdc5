package notify

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"decort-console/internal/form"
)

const maxURL = 2000

var usualPorts = map[string]string{"http": "80", "https": "443"}

// An Origin is a scheme, a host and a port. A webhook's must equal one that the operator has listed.
type Origin struct{ scheme, host, port string }

// ParseOrigin reads host, host:port, or either after http:// or https://. With no scheme it means HTTPS.
func ParseOrigin(text string) (o Origin, ok bool) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	address, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || address.Path+address.RawQuery+address.Fragment != "" || strings.Contains(address.Host, "*") {
		return o, false
	}
	return originOf(address)
}

// originOf refuses a host that is not ASCII, which might be compared as one name and dialled as another.
func originOf(address *url.URL) (o Origin, ok bool) {
	host, usualPort := address.Hostname(), usualPorts[address.Scheme]
	if host == "" || usualPort == "" || address.User != nil ||
		strings.ContainsFunc(host, func(r rune) bool { return r > unicode.MaxASCII }) {
		return o, false
	}
	return Origin{address.Scheme, strings.ToLower(host), cmp.Or(address.Port(), usualPort)}, true
}

func (o Origin) String() string {
	return o.scheme + "://" + strings.TrimSuffix(net.JoinHostPort(o.host, o.port), ":"+usualPorts[o.scheme])
}

// allowedURL is asked when a webhook is added and before each attempt, as the list may have changed.
// Its errors never quote the URL.
func (s Settings) allowedURL(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || len(text) > maxURL {
		address = &url.URL{}
	}
	origin, ok := originOf(address)
	if !ok {
		return nil, form.Invalid("url", "Give a web address, with no user or password before its host.")
	}
	if !slices.Contains(s.WebhookHosts, origin) {
		return nil, form.Invalid("url", "The console's operator does not allow webhooks to this host.")
	}
	return address, nil
}
