package compute

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const (
	noRules i18n.Key = "It has no affinity rule."
	// namedPeers is how many of a group's VMs are read to name the related ones.
	namedPeers = 500
)

var (
	ruleKinds = []form.Choice[decort.RuleKind]{form.Named(decort.Affinity, "Keep together"),
		form.Named(decort.AntiAffinity, "Keep apart")}
	ruleTopologies = []form.Choice[string]{form.Named("compute", "Tags of VMs"), form.Named("node", "Tags of nodes")}
	rulePolicies   = []form.Choice[string]{form.Named("RECOMMENDED", "If possible"), form.Named("REQUIRED", "Always")}
	ruleModes      = []form.Choice[string]{form.Named("EQ", "equals"), form.Named("NE", "does not equal"),
		form.Named("ANY", "has any value")}

	vmAffinityActions = []resource.Operation[decort.VM]{labelVM, addAffinityRule, editAffinityRule, removeAffinityRule,
		clearAffinityRules}
)

// ruleKey addresses a rule by all its fields, since it has no ID.
func ruleKey(r decort.AffinityRule) string {
	return strings.Join([]string{string(r.Kind), r.Topology, r.Policy, r.Mode, url.QueryEscape(r.Key),
		url.QueryEscape(r.Value)}, ":")
}

func ruleCondition(r decort.AffinityRule) i18n.Message {
	if r.Mode == "ANY" {
		return i18n.M("%s %s", r.Key, labelOf(ruleModes, r.Mode))
	}
	return i18n.M("%s %s", i18n.M("%s %s", r.Key, labelOf(ruleModes, r.Mode)), r.Value)
}

func ruleWords(r decort.AffinityRule) i18n.Message {
	return i18n.M("%s · %s · %s: %s", labelOf(ruleKinds, r.Kind), labelOf(rulePolicies, r.Policy),
		labelOf(ruleTopologies, r.Topology), ruleCondition(r))
}

var vmRulesPanel = show.TablePanel("Affinity rules", func(vm decort.VM) *display.Table {
	table := display.NewTable(noRules, "Rule", "When it applies", "Looks at", "Condition")
	for _, r := range vm.Rules() {
		cells := []i18n.Message{labelOf(ruleKinds, r.Kind), labelOf(rulePolicies, r.Policy),
			labelOf(ruleTopologies, r.Topology), ruleCondition(r)}
		table.Add(display.Each(cells, func(m i18n.Message) display.Value { return display.Value{Text: m} }).Parts...).
			Offer(url.Values{"rule": {ruleKey(r)}}, "edit-affinity-rule", "remove-affinity-rule")
	}
	return table
}, "add-affinity-rule", "clear-affinity-rules")

var vmAffinityPanel = resource.Panel[decort.VM]{Title: "Affinity group", Actions: []string{"affinity-label"},
	Load: func(ctx context.Context, c *decort.Client, vm decort.VM) (display.Content, error) {
		if vm.AffinityLabel == "" && len(vm.Rules()) == 0 {
			return display.Content{Note: i18n.M("It has no affinity label.")}, nil
		}
		var canStart display.Value
		var peers decort.Page[decort.VM]
		var reads sync.WaitGroup
		reads.Go(func() { canStart = affinityGroupStart(ctx, c, vm) })
		// without names, IDs have to do
		reads.Go(func() { peers, _ = c.VMs(ctx, decort.Query{GroupID: vm.GroupID, Size: namedPeers}) })
		r, err := c.AffinityRelations(ctx, vm.ID)
		reads.Wait()
		return display.Content{Facts: []display.Fact{
			display.Is("Affinity label", display.Mono(vm.AffinityLabel)),
			display.Is("All with this label can start", canStart),
			display.Is("Always with", vmLinks(peers.Items, r.SameNode)),
			display.Is("If possible with", vmLinks(peers.Items, r.SameNodeSoft)),
			display.Is("Always apart from", vmLinks(peers.Items, r.OtherNode, r.OtherNodeIndirect)),
			display.Is("If possible apart from", vmLinks(peers.Items, r.OtherNodeSoft, r.OtherNodeIndirectSoft)),
		}}, err
	}}

func vmLinks(known []decort.VM, lists ...decort.RelatedVMs) display.Value {
	names := map[decort.ID]string{}
	for _, vm := range known {
		names[vm.ID] = vm.Name
	}
	ids := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
	return display.Each(ids, func(id decort.ID) display.Value { return display.Link(kinds.VM, id, names[id]) })
}

// affinityGroupStart shows nothing unless the platform's answer is a plain yes or no.
func affinityGroupStart(ctx context.Context, c *decort.Client, vm decort.VM) display.Value {
	if vm.AffinityLabel == "" {
		return display.Value{}
	}
	answer, err := c.CanAffinityGroupStart(ctx, vm)
	if errors.Is(err, decort.ErrRefused) {
		return display.Join(display.Flag(false), display.Text(decort.Words(err)))
	}
	if can, err := strconv.ParseBool(strings.TrimSpace(answer)); err == nil {
		return display.Flag(can)
	}
	return display.Value{}
}

var labelVM = resource.Action[decort.VM, string]{
	Slug: "affinity-label", Title: "Set affinity label", Place: display.InPanel, Blocked: state.Unusable[decort.VM],
	Form: func(f *resource.Form, vm decort.VM, label *string) {
		f.Text(label, "label", "Affinity label").Default(vm.AffinityLabel).Optional().
			Hint("VMs of one resource group with the same label form an affinity group. Empty removes the label.")
	},
	Plan: func(p *plan.Plan, vm decort.VM, label string) error {
		if label != vm.AffinityLabel {
			p.Add(affinityLabelStep(vm.ID, vm.AffinityLabel, label))
		}
		return nil
	},
}

func unlessItHasRules(vm decort.VM) i18n.Key {
	return cmp.Or(state.Unusable(vm), state.OnlyIf(len(vm.Rules()) > 0, noRules))
}

func ruleFields(f *resource.Form, r *decort.AffinityRule, start decort.AffinityRule) {
	form.OneOf(f.Form, &r.Kind, "kind", "Rule", ruleKinds...).Default(start.Kind)
	form.OneOf(f.Form, &r.Policy, "policy", "When it applies", rulePolicies...).Default(start.Policy)
	form.OneOf(f.Form, &r.Topology, "topology", "Looks at", ruleTopologies...).Default(start.Topology)
	f.Text(&r.Key, "key", "Key").Default(start.Key).Example("role")
	form.OneOf(f.Form, &r.Mode, "mode", "Condition", ruleModes...).Default(start.Mode)
	value := f.Text(&r.Value, "value", "Value").Default(start.Value).Example("web")
	if r.Mode == "ANY" {
		value.Hint("The platform asks for a value even so.")
	}
}

func existingRuleField(f *resource.Form, into *decort.AffinityRule, vm decort.VM) *form.Input[decort.AffinityRule] {
	var choices []form.Choice[decort.AffinityRule]
	for _, r := range vm.Rules() {
		choices = append(choices, form.Choice[decort.AffinityRule]{Value: r, Key: ruleKey(r), Label: ruleWords(r)})
	}
	return form.OneOf(f.Form, into, "rule", "Affinity rule", choices...)
}

func affinityLabelStep(id decort.ID, was, label string) plan.Step {
	title := i18n.M("Set affinity label")
	if label == "" {
		title = i18n.M("Remove the affinity label")
	}
	return plan.Do(title, decort.SetAffinityLabel(id, label), decort.VMAffinityLabel(id, label)).
		Change("Affinity label", i18n.Raw(was), i18n.Raw(label))
}

func addRuleStep(id decort.ID, r decort.AffinityRule) plan.Step {
	return plan.Do(i18n.M("Add the rule: %s", ruleWords(r)), decort.AddAffinityRule(id, r), decort.VMHasRule(id, r))
}

func removeRuleStep(id decort.ID, r decort.AffinityRule) plan.Step {
	return plan.Do(i18n.M("Remove the rule: %s", ruleWords(r)), decort.RemoveAffinityRule(id, r),
		decort.VMLacksRule(id, r)).With(plan.Removal)
}

func planNewRule(p *plan.Plan, vm decort.VM, r decort.AffinityRule) error {
	if slices.Contains(vm.Rules(), r) {
		return form.Invalid("key", "The VM has this rule already.")
	}
	if r.Policy == "REQUIRED" {
		p.Warn("The VM will not start while no node satisfies this rule.")
	}
	p.Add(addRuleStep(vm.ID, r))
	return nil
}

var addAffinityRule = resource.Action[decort.VM, decort.AffinityRule]{
	Slug: "add-affinity-rule", Title: "Add affinity rule", Place: display.InPanel, Blocked: state.Unusable[decort.VM],
	Plan: planNewRule,
	Form: func(f *resource.Form, _ decort.VM, r *decort.AffinityRule) {
		ruleFields(f, r, decort.AffinityRule{Kind: decort.AntiAffinity,
			RuleTerms: decort.RuleTerms{Topology: "compute", Policy: "RECOMMENDED", Mode: "EQ"}})
	},
}

type editRuleInput struct{ was, to decort.AffinityRule }

// editAffinityRule removes before it adds, and puts the old rule back if the new one is refused.
var editAffinityRule = resource.Action[decort.VM, editRuleInput]{
	Slug: "edit-affinity-rule", Title: "Edit rule", Place: display.InPanel, Blocked: unlessItHasRules,
	Form: func(f *resource.Form, vm decort.VM, in *editRuleInput) {
		if existingRuleField(f, &in.was, vm).OK() {
			f.Section("Change it to")
			ruleFields(f, &in.to, in.was)
		}
	},
	Plan: func(p *plan.Plan, vm decort.VM, in editRuleInput) error {
		if in.to == in.was {
			return nil
		}
		p.Add(removeRuleStep(vm.ID, in.was))
		err := planNewRule(p, vm, in.to)
		p.Add(addRuleStep(vm.ID, in.was).Run(plan.OnFailure))
		return err
	},
}

var removeAffinityRule = resource.Action[decort.VM, decort.AffinityRule]{
	Slug: "remove-affinity-rule", Title: "Remove rule", Place: display.InPanel, Danger: true, Blocked: unlessItHasRules,
	Form: func(f *resource.Form, vm decort.VM, r *decort.AffinityRule) { existingRuleField(f, r, vm) },
	Plan: func(p *plan.Plan, vm decort.VM, r decort.AffinityRule) error {
		p.Add(removeRuleStep(vm.ID, r))
		return nil
	},
}

var clearAffinityRules = resource.Action[decort.VM, resource.NoInput]{
	Slug: "clear-affinity-rules", Title: "Remove all rules", Place: display.InPanel, Danger: true,
	Blocked: unlessItHasRules,
	Plan: func(p *plan.Plan, vm decort.VM, _ resource.NoInput) error {
		for _, kind := range ruleKinds {
			if vm.HasRules(kind.Value) {
				p.Add(plan.Do(i18n.M("Remove every rule of the kind “%s”", kind.Label),
					decort.ClearAffinityRules(vm.ID, kind.Value),
					decort.VMLacksRules(vm.ID, kind.Value)).With(plan.Removal))
			}
		}
		return nil
	},
}
