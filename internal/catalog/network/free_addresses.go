package network

import (
	"cmp"
	"context"
	"net/netip"
	"slices"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	keptInHint          = 5
	isGateway  i18n.Key = "%s is the network's gateway."
)

// takenAddresses are those of one network that it does not give to just anyone.
type takenAddresses struct {
	gateway      string
	reservations []decort.Reservation
}

func takenIn(e decort.Extnet) takenAddresses {
	return takenAddresses{e.Gateway, slices.Concat(e.Excluded, e.Reservations)}
}

func readTaken(c *decort.Client, ctx context.Context, at decort.NewNIC) (takenAddresses, error) {
	if at.NetType == decort.NetExtnet {
		e, err := c.ExtnetDetail(ctx, at.NetID)
		return takenIn(e), err
	}
	var taken takenAddresses
	var reading errgroup.Group
	reading.Go(func() (err error) { taken.reservations, err = c.Reservations(ctx, at.NetID); return })
	v, err := c.VinsDetail(ctx, at.NetID)
	taken.gateway, err = v.Gateway, cmp.Or(err, reading.Wait())
	return taken, err
}

// whyNotFree is "" if the account may take the address. Any other text takes the address as its argument.
func (t takenAddresses) whyNotFree(ip string, account decort.ID) i18n.Key {
	i := slices.IndexFunc(t.reservations, func(r decort.Reservation) bool { return r.IP == ip })
	switch {
	case ip != "" && ip == t.gateway:
		return isGateway
	case i < 0:
		return ""
	case reservedFor(t.reservations[i]) == display.Excluded:
		return "%s is excluded: the network never gives it out."
	case reservedFor(t.reservations[i]) != display.KeptForAccount:
		return "%s is taken already."
	case t.reservations[i].AccountID != account:
		return "%s is kept for another account."
	}
	return ""
}

// offerKept lists on an address field the free addresses that are kept for an account.
func offerKept(f *resource.Form, field *form.Field, holding decort.Holding) {
	if holding.ExtnetID == 0 || holding.AccountID == 0 || !f.Has(decort.V42) {
		return
	}
	kept, _ := resource.LoadIfAllowed(f, (*decort.Client).ReservedIPs, holding)
	for _, r := range slices.DeleteFunc(kept, inUse) {
		field.Options = append(field.Options, form.Option{Value: r.IP, Label: i18n.Raw(r.IP)})
	}
	if len(field.Options) > 0 {
		field.Hint = i18n.M("%s Free and kept for the account: %s.", field.Hint,
			plan.Some(field.Options, keptInHint, func(o form.Option) string { return o.Value }))
	}
}

// notFirstHost refuses the address that a new private network gives to its router.
func notFirstHost(cidr string) func(string) error {
	return func(ip string) error {
		if network, err := netip.ParsePrefix(cidr); err == nil && network.Addr().Next().String() == ip {
			return i18n.M(isGateway, ip)
		}
		return nil
	}
}
