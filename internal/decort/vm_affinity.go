package decort

import (
	"context"
	"encoding/json"
	"slices"
)

// VMAffinity is the part of a VM that says which VMs and nodes it should run with.
type VMAffinity struct {
	AffinityLabel     string      `json:"affinityLabel"`
	AffinityRules     []RuleTerms `json:"affinityRules"`
	AntiAffinityRules []RuleTerms `json:"antiAffinityRules"`
}

// RuleTerms are the five fields that together identify an affinity or anti-affinity rule.
type RuleTerms struct {
	// Topology is compute or node, Policy is RECOMMENDED or REQUIRED, and Mode is EQ, NE or ANY.
	Topology string `json:"topology"`
	Policy   string `json:"policy"`
	Mode     string `json:"mode"`
	Key      string `json:"key"`
	Value    string `json:"value"`
}

// RuleKind tells affinity from anti-affinity.
type RuleKind string

// The kinds of rule.
const (
	Affinity     RuleKind = "affinity"
	AntiAffinity RuleKind = "anti-affinity"
)

// An AffinityRule is a rule of either kind.
type AffinityRule struct {
	Kind RuleKind
	RuleTerms
}

// Rules lists the rules of both kinds.
func (a VMAffinity) Rules() []AffinityRule {
	var rules []AffinityRule
	for _, terms := range a.AffinityRules {
		rules = append(rules, AffinityRule{Affinity, terms})
	}
	for _, terms := range a.AntiAffinityRules {
		rules = append(rules, AffinityRule{AntiAffinity, terms})
	}
	return rules
}

// HasRules reports whether there is any rule of that kind.
func (a VMAffinity) HasRules(kind RuleKind) bool {
	return slices.ContainsFunc(a.Rules(), func(r AffinityRule) bool { return r.Kind == kind })
}

func (k RuleKind) call(method string, id ID) Call {
	if k == AntiAffinity {
		return onVMs("antiAffinity"+method, id)
	}
	return onVMs("affinity"+method, id)
}

func (r AffinityRule) call(method string, id ID) Call {
	return r.Kind.call(method, id).with(arg("topology", r.Topology), arg("policy", r.Policy), arg("mode", r.Mode),
		arg("key", r.Key), arg("value", r.Value))
}

// AddAffinityRule gives a VM one more rule.
func AddAffinityRule(id ID, rule AffinityRule) Call { return rule.call("RuleAdd", id) }

// RemoveAffinityRule removes one rule.
func RemoveAffinityRule(id ID, rule AffinityRule) Call { return rule.call("RuleRemove", id) }

// ClearAffinityRules removes all the rules of one kind.
func ClearAffinityRules(id ID, kind RuleKind) Call { return kind.call("RulesClear", id) }

// SetAffinityLabel sets the label or, given none, removes it. An empty one is never set.
func SetAffinityLabel(id ID, label string) Call {
	if label == "" {
		return onVMs("affinityLabelRemove", id)
	}
	return onVMs("affinityLabelSet", id).with(arg("affinityLabel", label))
}

// AffinityRelations are the VMs that a VM's rules, or theirs (indirect), tie it to. Soft ones are only recommended.
type AffinityRelations struct {
	SameNode, SameNodeSoft                   RelatedVMs
	OtherNode, OtherNodeSoft                 RelatedVMs
	OtherNodeIndirect, OtherNodeIndirectSoft RelatedVMs
}

// RelatedVMs are IDs, from a list whose items have no documented form.
type RelatedVMs []ID

// UnmarshalJSON takes the ID out of each item that has one.
func (r *RelatedVMs) UnmarshalJSON(data []byte) error {
	var related []json.RawMessage
	err := json.Unmarshal(data, &related)
	for _, item := range related {
		if id := idIn(item); id != 0 {
			*r = append(*r, id)
		}
	}
	return err
}

// AffinityRelations reads what a VM's rules come to.
func (c *Client) AffinityRelations(ctx context.Context, id ID) (AffinityRelations, error) {
	return get[AffinityRelations](ctx, c, onVM("affinityRelations", id))
}

// CanAffinityGroupStart asks whether all the VMs with a VM's group and label
// could start. The answer has no documented form.
func (c *Client) CanAffinityGroupStart(ctx context.Context, vm VM) (string, error) {
	return c.text(ctx, call("compute/affinityGroupCheckStart").
		with(arg("rgId", vm.GroupID), arg("affinityLabel", vm.AffinityLabel)))
}

// Checks of a VM's affinity.
var (
	VMAffinityLabel = check("vm.affinitylabel", (*Client).VM, func(vm VM, want string) bool {
		return vm.AffinityLabel == want
	})
	VMHasRule = check("vm.rule", (*Client).VM, func(vm VM, rule AffinityRule) bool {
		return slices.Contains(vm.Rules(), rule)
	})
	VMLacksRule = check("vm.norule", (*Client).VM, func(vm VM, rule AffinityRule) bool {
		return !slices.Contains(vm.Rules(), rule)
	})
	VMLacksRules = check("vm.norules", (*Client).VM, func(vm VM, kind RuleKind) bool { return !vm.HasRules(kind) })
)
