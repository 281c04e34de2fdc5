package form

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"decort-console/internal/i18n"
)

// MaxPort is the highest TCP or UDP port.
const MaxPort = 65535

// Ports is a range of ports. Last is inclusive, and equals First for one port.
type Ports struct{ First, Last int }

func (p Ports) String() string {
	if p.First == p.Last {
		return strconv.Itoa(p.First)
	}
	return fmt.Sprintf("%d-%d", p.First, p.Last)
}

var portsPattern = regexp.MustCompile(`^(\d{1,5})(?:\pZ*(?:[\p{Pd}−:]|\.\.)\pZ*(\d{1,5}))?$`)

var (
	withProtocol = regexp.MustCompile(`(?i)tcp|udp`)
	severalPorts = regexp.MustCompile(`\d[,;\pZ]+\d`)
)

// ParsePorts reads a port, or a range with any kind of dash, a colon or two dots.
func ParsePorts(text string) (p Ports, err error) {
	if parts := portsPattern.FindStringSubmatch(text); parts != nil {
		p.First, _ = strconv.Atoi(parts[1]) // the pattern lets only digits through
		p.Last, _ = strconv.Atoi(cmp.Or(parts[2], parts[1]))
	}
	switch {
	case withProtocol.MatchString(text):
		return p, i18n.M("Give the port without its protocol.")
	case severalPorts.MatchString(text):
		return p, i18n.M("Give one port or one range, such as 8000-8010.")
	case min(p.First, p.Last) < 1 || max(p.First, p.Last) > MaxPort:
		return p, i18n.M("Use a port from 1 to 65535, or a range such as 8000-8010.")
	case p.Last < p.First && strings.Contains(text, ":"):
		return p, i18n.M("That looks like a mapping of two ports. Give each in its own field.")
	case p.Last < p.First:
		return p, i18n.M("Put the lower port first.")
	}
	return p, nil
}

// Ports declares one port or a range of them.
func (f *Form) Ports(into *Ports, name string, label i18n.Key) *Input[Ports] {
	return Declare(f, into, name, label, TextBox, ParsePorts, Ports.String)
}
