package catalog

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what an admin lets an account or a group use, besides quotas (ACC-8).

var (
	resourceTypes = []form.Choice[decort.ResourceType]{
		form.Named(decort.TypeVM, "Virtual machines"), form.Named(decort.TypeVins, "Private networks"),
		form.Named(decort.TypeCluster, "Kubernetes clusters"), form.Named(decort.TypeOpenShift, "OpenShift clusters"),
		form.Named(decort.TypeBalancer, "Load balancers"), form.Named(decort.TypeFloatingIP, "Floating IPs"),
	}
	cpuAllocations = []form.Choice[decort.CPUAllocation]{form.Named(decort.LooseCPU, "Loose"), form.Named(decort.StrictCPU, "Strict")}
	poolPattern    = regexp.MustCompile(`^(?i:sep)(\d+_\S+)$`)
)

// wordsFor words some values by their choices' labels, in the order of the choices. Unknown ones follow as they are spelt.
func wordsFor[T ~string](choices []form.Choice[T], values ...T) i18n.Message {
	var words i18n.Message
	unknown := slices.Sorted(slices.Values(values))
	for _, c := range choices {
		if i := slices.Index(unknown, c.Value); i >= 0 {
			words, unknown = andAlso(words, c.Label), slices.Delete(unknown, i, i+1)
		}
	}
	for _, value := range unknown {
		words = andAlso(words, i18n.Raw(value))
	}
	return words
}

// andAlso adds an item to a list in words, which may be empty.
func andAlso(list, item i18n.Message) i18n.Message {
	if list.IsZero() {
		return item
	}
	return i18n.M("%s, %s", list, item)
}

func poolWords(pools []decort.PoolName) i18n.Message {
	if len(pools) == 0 {
		return i18n.M("Not restricted")
	}
	return wordsFor(nil, pools...)
}

func spellRatio(ratio float64) string {
	if ratio == 0 {
		return ""
	}
	return strconv.FormatFloat(ratio, 'f', -1, 64)
}

func parseRatio(text string) (float64, error) {
	const most = 1000
	ratio, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err == nil && ratio > 0 && ratio <= most {
		return ratio, nil
	}
	return 0, i18n.M("Use a number above 0, such as 2.5.")
}

func parsePoolName(text string) (decort.PoolName, error) {
	parts := poolPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", i18n.M("Use the SEP's ID and the pool's name, such as sep3_ssd.")
	}
	return decort.PoolName("sep" + parts[1]), nil
}

func allowancePanel[T decort.Holder]() resource.Panel[T] {
	return resource.Panel[T]{Title: "What it may use", Actions: []string{"allowance"}, Load: func(_ context.Context, _ *decort.Client, holder T) (resource.Content, error) {
		a := holder.Allowed()
		return resource.Content{Facts: []resource.Fact{
			resource.Is("Resource types", resource.Value{Text: wordsFor(resourceTypes, a.Types...)}),
			resource.Is("CPU allocation", resource.Value{Text: wordsFor(cpuAllocations, a.CPUAllocation)}),
			resource.Is("vCPUs per core", resource.Text(spellRatio(a.CPURatio))),
			resource.Is("Storage pools", resource.Value{Text: poolWords(a.Pools)}),
		}}, nil
	}}
}

func allowanceAction[T decort.Holder]() resource.Operation[T] {
	return resource.Action[T, decort.Allowance]{Slug: "allowance", Title: "Change what it may use", Modes: resource.AdminOnly, Blocked: unsettledOrDeleted[T],
		Form: func(f *resource.Form, holder T, in *decort.Allowance) {
			was := holder.Allowed()
			form.SomeOf(f.Form, &in.Types, "types", "Resource types", resourceTypes...).Default(was.Types).Hint("At least one. What exists already is not removed.")
			form.OneOf(f.Form, &in.CPUAllocation, "cpu_allocation", "CPU allocation", cpuAllocations...).Default(was.CPUAllocation).Optional().
				Hint("Strict starts no VM on a node that is past the ratio.")
			form.Declare(f.Form, &in.CPURatio, "cpu_ratio", "vCPUs per core", form.TextBox, parseRatio, spellRatio).Default(was.CPURatio).Optional()
			allowedPoolsField(f, &in.Pools, holder)
		},
		Plan: func(p *plan.Plan, holder T, in decort.Allowance) error {
			was := holder.Allowed()
			set := func(label i18n.Key, before, after i18n.Message, call decort.Call, want decort.Terms) {
				if step := plan.Do(i18n.M("Update %s", p.Subject), call, holder.Meets(want)).Change(label, before, after); len(step.Changes) > 0 && !after.IsZero() {
					p.Add(step)
				}
			}
			set("Resource types", wordsFor(resourceTypes, was.Types...), wordsFor(resourceTypes, in.Types...),
				decort.SetResourceTypes(holder, in.Types), decort.Terms{Types: in.Types})
			set("CPU allocation", wordsFor(cpuAllocations, was.CPUAllocation), wordsFor(cpuAllocations, in.CPUAllocation),
				decort.SetCPUAllocation(holder, in.CPUAllocation), decort.Terms{CPUAllocation: in.CPUAllocation})
			set("vCPUs per core", i18n.Raw(spellRatio(was.CPURatio)), i18n.Raw(spellRatio(in.CPURatio)),
				decort.SetCPURatio(holder, in.CPURatio), decort.Terms{CPURatio: in.CPURatio})
			set("Storage pools", poolWords(was.Pools), poolWords(in.Pools),
				decort.SetPools(holder, in.Pools), decort.Terms{Pools: append([]decort.PoolName{}, in.Pools...)})
			return nil
		}}
}
