package decort

import (
	"encoding/binary"
	"net/netip"
)

// An IPv4 is an address as a number, so that ranges of them can be counted and cut.
type IPv4 int64

// ParseIPv4 reports false for anything but an IPv4 address.
func ParseIPv4(text string) (IPv4, bool) {
	address, err := netip.ParseAddr(text)
	if err != nil || !address.Is4() {
		return 0, false
	}
	return IPv4(binary.BigEndian.Uint32(address.AsSlice())), true
}

func (ip IPv4) String() string {
	return netip.AddrFrom4([4]byte{byte(ip >> 24 & 0xff), byte(ip >> 16 & 0xff), byte(ip >> 8 & 0xff),
		byte(ip & 0xff)}).
		String()
}

// An IPRange includes both its ends.
type IPRange struct{ First, Last IPv4 }

// ParseNetwork gives every address of an IPv4 network such as 10.0.0.0/24, its first and last too.
func ParseNetwork(cidr string) (IPRange, bool) {
	network, _ := netip.ParsePrefix(cidr)
	first, ok := ParseIPv4(network.Masked().Addr().String())
	if !ok {
		return IPRange{}, false
	}
	return IPRange{first, first + 1<<(32-network.Bits()) - 1}, true
}

// Len is how many addresses the range has.
func (r IPRange) Len() int { return int(max(r.Last-r.First+1, 0)) }

// Has reports whether an address is in the range.
func (r IPRange) Has(ip IPv4) bool { return r.First <= ip && ip <= r.Last }

// Within is the part of r that is also in other, which may have no length.
func (r IPRange) Within(other IPRange) IPRange {
	return IPRange{max(r.First, other.First), min(r.Last, other.Last)}
}

func (r IPRange) String() string {
	if r.First == r.Last {
		return r.First.String()
	}
	return r.First.String() + "-" + r.Last.String()
}
