package fields

import (
	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const policyField = "storage_policy"

// StoragePolicy is asked for from API 4.6, which needs one for every new disk.
func StoragePolicy(f *resource.Form, into *decort.StoragePolicy, account decort.ID) {
	if !f.Has(decort.V46) || account == 0 {
		return
	}
	policies, listed := resource.LoadIfAllowed(f, (*decort.Client).StoragePolicies, decort.Query{AccountID: account})
	if !listed {
		typedPolicy(f, into)
		return
	}
	var choices []form.Choice[decort.StoragePolicy]
	for _, policy := range policies.Items {
		if state.Usable(policy) {
			choices = append(choices, ChoiceOf(policy))
		}
	}
	field := form.OneOf(f.Form, into, policyField, "Storage policy", choices...)
	if len(choices) == 0 {
		field.Hint("The account has none. Ask the platform's administrators for one.")
		return
	}
	field.Suggest(choices[0].Value)
}

func typedPolicy(f *resource.Form, into *decort.StoragePolicy) {
	field := form.Declare(f.Form, &into.ID, policyField, "Storage policy ID", form.NumberBox, parseID,
		decort.ID.String).
		Hint("You are not granted the list of storage policies. The platform's administrators can tell you the ID.")
	if field.OK() {
		into.Name = into.ID.String()
	}
}

// ShowVMPolicy shows the storage policy of a step that makes VMs, which the platform may not allow in their group.
func ShowVMPolicy(step plan.Step, policy decort.StoragePolicy) plan.Step {
	if policy.ID == 0 {
		return step
	}
	return step.Set("Storage policy", i18n.Raw(policy.Name)).Advise(i18n.M(
		"If that is about storage: the policy %s must be attached to the resource group. The console cannot do that, so use the platform's own portal or ask its administrators.",
		policy.Name))
}
