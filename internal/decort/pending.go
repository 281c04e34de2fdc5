package decort

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
)

// This file has what stands in a planned call for things that are known only once its job has made something.

// Pending stands for the ID of the nth object (from 0) that a job makes, in calls that are planned before it exists.
func Pending(n int) ID { return firstPending - ID(n) }

// firstPending is clear of -1, which the controller reads as "none" or "all".
const firstPending ID = -1000

// IsPending reports whether the ID stands for an object that is yet to be made.
func (id ID) IsPending() bool { return id <= firstPending }

// Made maps pending IDs to the real ones.
type Made map[ID]ID

// Resolve returns the real ID for a pending one, and any other ID as it is.
func (m Made) Resolve(id ID) (ID, error) {
	if !id.IsPending() {
		return id, nil
	}
	if real, ok := m[id]; ok {
		return real, nil
	}
	return 0, &Error{Kind: ErrNotFound, Words: "the ID of an object that this job created is not known"}
}

// resolveIn puts the real IDs in place of those numbers in a JSON document that stand for them.
func (m Made) resolveIn(document []byte) []byte {
	var resolved []byte
	copied := 0
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		number, _ := token.(json.Number)
		pending, _ := strconv.Atoi(string(number))
		if real, ok := m[ID(pending)]; ok {
			end := int(decoder.InputOffset())
			resolved = append(resolved, document[copied:end-len(number)]...)
			resolved, copied = append(resolved, real.String()...), end
		}
	}
	return append(resolved, document[copied:]...)
}

// ready is the parameter with no pending ID.
func (p Param) ready(made Made) (_ Param, err error) {
	p.IDs, p.Values = slices.Clone(p.IDs), slices.Clone(p.Values)
	for i, id := range p.IDs {
		if p.IDs[i], err = made.Resolve(id); err != nil {
			return p, err
		}
	}
	for _, id := range p.Embedded {
		if _, err := made.Resolve(id); err != nil {
			return p, err
		}
	}
	if len(p.Embedded) > 0 {
		for i, value := range p.Values {
			p.Values[i] = string(made.resolveIn([]byte(value)))
		}
	}
	return p, nil
}

// A PendingAddress stands for the address that the platform gives to something new.
// Jobs store it, so its JSON must stay readable.
type PendingAddress struct {
	Holder AddressHolder `json:"holder"`
	ID     ID            `json:"id"`
	// The network tells which of the holder's addresses is meant.
	NetType NetType `json:"netType"`
	NetID   ID      `json:"netId"`
}

// An AddressHolder is a kind of thing that has addresses.
type AddressHolder string

// The holders. A balancer's own address is the one that clients use, and each of its nodes has one too.
const (
	HeldByVM            AddressHolder = "vm"
	HeldByFloatingIP    AddressHolder = "floatingip"
	HeldByBalancer      AddressHolder = "balancer"
	HeldByPrimaryNode   AddressHolder = "balancer.primary"
	HeldBySecondaryNode AddressHolder = "balancer.secondary"
)

// addressParam is a parameter that At can replace.
func addressParam(name, ip string) Param {
	p := arg(name, ip)
	p.isAddress = true
	return p
}

// A PlannedAddress is Shown as it is expected to be, or else by the name of its holder. One with no Pending is sent so.
type PlannedAddress struct {
	Shown   string
	Pending *PendingAddress
}

// At completes a call that was spelt with an address as it is Shown.
func (c Call) At(address PlannedAddress) Call {
	c.Params = slices.Clone(c.Params)
	for i, p := range c.Params {
		if p.isAddress && address.Pending != nil {
			c.Params[i] = Param{Name: p.Name, Address: address.Pending}
		}
	}
	return c
}

// Addressed reads the addresses that the call was planned without.
func (c *Client) Addressed(ctx context.Context, call Call, made Made) (Call, error) {
	call.Params = slices.Clone(call.Params)
	for i, p := range call.Params {
		if p.Address == nil {
			continue
		}
		ip, err := c.address(ctx, *p.Address, made)
		if err != nil {
			return Call{}, err
		}
		if ip == "" {
			return Call{}, &Error{Kind: ErrNotFound, Words: "what this is to lead to has been deleted, or has left the network"}
		}
		call.Params[i] = arg(p.Name, ip)
	}
	return call, nil
}

func (c *Client) address(ctx context.Context, at PendingAddress, made Made) (string, error) {
	id, err := made.Resolve(at.ID)
	if err != nil {
		return "", err
	}
	switch at.Holder {
	case HeldByVM:
		network, err := made.Resolve(at.NetID)
		if err != nil {
			return "", err
		}
		vm, err := c.VM(ctx, id)
		return unlessGone(vm.Object, append(vm.AddressesIn(at.NetType, network), "")[0]), err
	case HeldByFloatingIP:
		floating, err := c.FloatingIP(ctx, id)
		return unlessGone(floating.Object, floating.IP), err
	}
	b, err := c.Balancer(ctx, id)
	return unlessGone(b.Object, b.AddressOf(at.Holder, at.NetType)), err
}

func unlessGone(holder Object, ip string) string {
	if holder.Status.Gone() {
		return ""
	}
	return ip
}

// BalancerHolders are what has addresses in a balancer.
var BalancerHolders = []AddressHolder{HeldByBalancer, HeldByPrimaryNode, HeldBySecondaryNode}

// AddressOf is the address of one of the BalancerHolders, in the balancer's network of that type.
func (b Balancer) AddressOf(holder AddressHolder, side NetType) string {
	node := BalancerNode{FrontIP: b.FrontAddress(), BackIP: b.BackAddress()}
	switch holder {
	case HeldByPrimaryNode:
		node = b.Primary
	case HeldBySecondaryNode:
		node = b.Secondary
	}
	if side == NetExtnet {
		return node.FrontIP
	}
	return node.BackIP
}
