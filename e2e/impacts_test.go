package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/plan"
)

// decisiveParams make one endpoint into different steps.
var decisiveParams = []string{"force", "permanently", "state"}

// ownImpacts are the steps that an action shows in its own way, each with the reason.
var ownImpacts = map[string]string{
	"account/disable in accounts/create":                 "the account is new and empty",
	"rg/disable in resource-groups/create":               "the group is new and empty",
	"k8s/workersGroupDelete in clusters/create":          "it removes a group that the job itself made",
	"compute/setCustomFields in vms/remove-custom-field": "the call replaces all fields, and here leaves one out",
	"sep/accessGrant in seps/open":                       "opening it to all drops the list of accounts",
}

func stepName(step plan.Step) string {
	name := step.Call.Path
	for _, param := range step.Call.Params {
		if slices.Contains(decisiveParams, param.Name) {
			name += " " + param.Name + "=" + strings.Join(param.Values, ",")
		}
	}
	return name
}

func TestTheSameStepHasTheSameImpactEverywhere(t *testing.T) {
	w := harness.NewWorld(t)
	// For each step, the actions that give it each impact and warning.
	uses := map[string]map[string][]string{}
	unmet := maps.Clone(ownImpacts)
	for mode, login := range harness.ModeUsers {
		for _, action := range w.Session(w.As(login), mode).EveryAction() {
			for _, planned := range action.Plans {
				for _, step := range planned.Steps {
					name := stepName(step)
					use := name + " in " + action.Name()
					if name == "" || ownImpacts[use] != "" {
						delete(unmet, use)
						continue
					}
					if uses[name] == nil {
						uses[name] = map[string][]string{}
					}
					shown := fmt.Sprintf("impact %q, warning %q", step.Impact, step.Warning)
					if !slices.Contains(uses[name][shown], action.Name()) {
						uses[name][shown] = append(uses[name][shown], action.Name())
					}
				}
			}
		}
	}
	shared := 0
	for _, name := range slices.Sorted(maps.Keys(uses)) {
		if len(uses[name]) > 1 {
			t.Errorf("%s is shown in different ways: %v", name, uses[name])
		}
		if len(slices.Concat(slices.Collect(maps.Values(uses[name]))...)) > 1 {
			shared++
		}
	}
	t.Logf("%d steps, of which %d are in more than one action", len(uses), shared)
	expect.Equal(t, "enough steps were compared", shared >= 30, true)
	expect.Equal(t, "exceptions that no plan has", unmet, nil)
}
