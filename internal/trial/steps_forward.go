package trial

import (
	"context"
	"net/netip"
	"strconv"
	"time"

	"decort-console/internal/decort"
)

// The forward leads to the discard port, on which no stock image listens, so it opens no way into the guest.
const publicPort, localPort = 40009, 9

// tidyingTime is how long the platform gets to remove by itself what a delete has left.
const tidyingTime = 30 * time.Second

func (t *Trial) forwardPort(ctx context.Context) error {
	network, err := t.client.VinsDetail(ctx, t.network.id)
	if err != nil {
		return err
	}
	if network.ExtnetID == 0 {
		return skip("the network has no uplink")
	}
	return t.act(ctx, t.vm, "add-forward", "public_ports", strconv.Itoa(publicPort),
		"local_port", strconv.Itoa(localPort))
}

// forward finds the trial's rule among those of the network, which outlives the VM.
func (t *Trial) forward(ctx context.Context) (rule decort.NATRule, found bool, err error) {
	network, err := t.client.VinsDetail(ctx, t.network.id)
	if err != nil || network.ExtnetID == 0 {
		return rule, false, err
	}
	rules, err := t.client.NATRules(ctx, t.network.id)
	for _, rule := range rules {
		if rule.PublicStart == publicPort {
			return rule, true, nil
		}
	}
	return rule, false, err
}

// changeAddress does not ask the job to repoint the forward, to see whether the platform does.
func (t *Trial) changeAddress(ctx context.Context) error {
	if t.client.Version() < decort.V42 {
		return skip("it needs API 4.2")
	}
	vm, err := t.client.VM(ctx, t.vm.id)
	if err != nil {
		return err
	}
	nics := vm.NICsLike(decort.NewNIC{NetType: decort.NetVins, NetID: t.network.id})
	if len(nics) != 1 {
		return fail("the VM does not have one interface in its network")
	}
	address, err := netip.ParseAddr(nics[0].IP)
	if err != nil {
		return err
	}
	_, forwarded, err := t.forward(ctx)
	if err != nil {
		return err
	}
	next := address.Next().String() // free, as the VM is alone in the network
	err = t.act(ctx, t.vm, "change-ip", "nic", nics[0].MAC, "ip", next, "repoint", "false")
	if err != nil || !forwarded {
		return err
	}
	return t.judgeForwardOfMoved(ctx, next)
}

func (t *Trial) judgeForwardOfMoved(ctx context.Context, address string) error {
	var rule decort.NATRule
	var found bool
	followed, err := t.shows(ctx, func() (_ bool, err error) {
		rule, found, err = t.forward(ctx)
		return rule.LocalIP == address, err
	})
	switch {
	case err != nil:
		return err
	case followed:
		t.report.judge(forwardFollows, true, "the forward leads to the new address")
		return nil
	case found:
		t.report.judge(forwardFollows, false, "the forward still leads to the old address")
		if err := t.act(ctx, t.network, "delete-nat-rule", "rule", rule.ID.String()); err != nil {
			return err
		}
	default:
		t.report.judge(forwardFollows, false, "the forward is gone")
	}
	return t.forwardPort(ctx) // a later step needs one that leads to the VM
}

func (t *Trial) judgeForwardOfDestroyed(ctx context.Context) error {
	gone, err := t.poll(ctx, min(t.config.ProofTime, tidyingTime), func() (bool, error) {
		_, found, err := t.forward(ctx)
		return !found, err
	})
	switch {
	case err != nil:
		return err
	case !gone:
		t.report.judge(forwardStays, true, "the network still has the rule")
	default:
		t.report.judge(forwardStays, false, "the rule went with the VM")
	}
	return nil
}
