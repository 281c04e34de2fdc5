package tenancy

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/catalog/show"
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// This file has what an admin lets an account or a group use, besides quotas.

var (
	resourceTypes = []form.Choice[decort.ResourceType]{
		form.Named(decort.TypeVM, "Virtual machines"), form.Named(decort.TypeVins, "Private networks"),
		form.Named(decort.TypeCluster, "Kubernetes clusters"), form.Named(decort.TypeOpenShift, "OpenShift clusters"),
		form.Named(decort.TypeBalancer, "Load balancers"), form.Named(decort.TypeFloatingIP, "Floating IPs"),
	}
	poolPattern = regexp.MustCompile(`^(?i:sep)(\d+_\S+)$`)
)

func poolKeys(pools []decort.PoolName) i18n.Message {
	if len(pools) == 0 {
		return i18n.M("Not restricted")
	}
	return show.WordsFor(nil, pools...)
}

// poolWords is poolKeys as people read them.
func poolWords(pools []decort.PoolName, known []decort.SEP) (words i18n.Message) {
	if len(pools) == 0 {
		return poolKeys(nil)
	}
	for _, pool := range slices.Sorted(slices.Values(pools)) {
		if word := display.Pool(pool, known).Text; words.IsZero() {
			words = word
		} else {
			words = i18n.M("%s; %s", words, word) // each may have a comma of its own
		}
	}
	return words
}

func parsePoolName(text string) (decort.PoolName, error) {
	parts := poolPattern.FindStringSubmatch(text)
	if parts == nil {
		return "", i18n.M("Use the SEP's ID and the pool's name, such as sep3_ssd.")
	}
	return decort.PoolName("sep" + parts[1]), nil
}

func allowancePanel[T decort.Holder]() resource.Panel[T] {
	return resource.Panel[T]{Title: "What it may use", Actions: []string{"allowance"},
		Load: func(ctx context.Context, c *decort.Client, holder T) (display.Content, error) {
			a, content := holder.Allowed(), allowedStorage(ctx, c, holder)
			content.Facts = append([]display.Fact{
				display.Is("Resource types", display.Value{Text: show.WordsFor(resourceTypes, a.Types...)}),
				display.Is("CPU allocation", display.Value{Text: show.WordsFor(quota.CPUAllocations, a.CPUAllocation)}),
				display.Is("vCPUs per core", display.Text(quota.SpellRatio(a.CPURatio))),
			}, content.Facts...)
			return content, nil
		}}
}

type allowanceInput struct {
	decort.Allowance
	use  poolUse
	seps []decort.SEP
}

func knownSEPs(c *decort.Client, ctx context.Context, _ resource.NoInput) ([]decort.SEP, error) {
	return c.KnownSEPs(ctx), nil
}

func allowanceAction[T decort.Holder]() resource.Operation[T] {
	return resource.Action[T, allowanceInput]{Slug: "allowance", Title: "Change what it may use",
		Modes: resource.AdminOnly, Blocked: state.UnsettledOrDeleted[T],
		Form: func(f *resource.Form, holder T, in *allowanceInput) {
			was := holder.Allowed()
			form.SomeOf(f.Form, &in.Types, "types", "Resource types", resourceTypes...).Default(was.Types).
				Hint("At least one. What exists already is not removed.")
			form.OneOf(f.Form, &in.CPUAllocation, "cpu_allocation", "CPU allocation", quota.CPUAllocations...).
				Default(was.CPUAllocation).Optional().
				Hint("Strict starts no VM on a node that is past the ratio.")
			form.Declare(f.Form, &in.CPURatio, "cpu_ratio", "vCPUs per core", form.TextBox, quota.ParseRatio,
				quota.SpellRatio).Default(was.CPURatio).Optional()
			in.use.loadBeside(f, holder, func() { allowedPoolsField(f, &in.Pools, holder) })
			in.seps = resource.Load(f, knownSEPs, resource.NoInput{})
		},
		Plan: func(p *plan.Plan, holder T, in allowanceInput) error {
			was := holder.Allowed()
			set := func(label i18n.Key, before, after i18n.Message, call decort.Call, want decort.Terms) {
				if step := plan.Do(i18n.M("Update %s", p.Subject), call, holder.Meets(want)).
					Change(label, before, after); len(step.Changes) > 0 && !after.IsZero() {
					p.Add(step)
				}
			}
			set("Resource types", show.WordsFor(resourceTypes, was.Types...), show.WordsFor(resourceTypes, in.Types...),
				decort.SetResourceTypes(holder, in.Types), decort.Terms{Types: in.Types})
			set("CPU allocation", show.WordsFor(quota.CPUAllocations, was.CPUAllocation),
				show.WordsFor(quota.CPUAllocations, in.CPUAllocation),
				decort.SetCPUAllocation(holder, in.CPUAllocation), decort.Terms{CPUAllocation: in.CPUAllocation})
			set("vCPUs per core", i18n.Raw(quota.SpellRatio(was.CPURatio)), i18n.Raw(quota.SpellRatio(in.CPURatio)),
				decort.SetCPURatio(holder, in.CPURatio), decort.Terms{CPURatio: in.CPURatio})
			pools := plan.Do(i18n.M("Update %s", p.Subject), decort.SetPools(holder, in.Pools),
				holder.Meets(decort.Terms{Pools: append([]decort.PoolName{}, in.Pools...)})).
				Change("Storage pools", poolKeys(was.Pools), poolKeys(in.Pools))
			if len(pools.Changes) == 0 {
				return nil
			}
			pools.Changes[0].Worded = &plan.Wording{Before: poolWords(was.Pools, in.seps),
				After: poolWords(in.Pools, in.seps)}
			return cmp.Or(addUpdate(p, holder, pools, decort.Quotas{}), in.use.affectLeftOut(p, was.Pools, in.Pools))
		}}
}
