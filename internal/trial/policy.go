package trial

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/job"
)

// policyAdvice explains why a group may be of no use on API 4.6.
const policyAdvice = "API 4.6 refuses a VM in a group that its storage policy is not attached to, and the console " +
	"knows no call that attaches one; use --group NAME for a group that has one, and --storage-policy to say which"

func (t *Trial) findPolicy(ctx context.Context) error {
	wanted := t.config.StoragePolicy
	if t.client.Version() < decort.V46 {
		if wanted != "" {
			return errors.New("--storage-policy needs API 4.6")
		}
		return nil
	}
	policies, err := decort.All(ctx, t.client, (*decort.Client).StoragePolicies, decort.Query{AccountID: t.account.ID},
		func(p decort.StoragePolicy) bool { return p.Status != decort.Disabled && !p.Status.Gone() })
	switch {
	case errors.Is(err, decort.ErrForbidden):
		id, err := strconv.Atoi(wanted)
		if err != nil || id < 1 {
			return errors.New("you may not list storage policies; give the ID of one with --storage-policy")
		}
		t.policy.ID, t.policy.Name = decort.ID(id), wanted
	case err != nil:
		return err
	case wanted != "":
		t.policy, err = named(policies, "--storage-policy", wanted)
		return err
	case len(policies) == 0:
		return fmt.Errorf("the account %q has no storage policy, which every new disk needs", t.account.Name)
	default:
		t.policy = policies[0]
	}
	return nil
}

// withPolicy completes the input of a form that makes disks.
func (t *Trial) withPolicy(fields url.Values) url.Values {
	if t.policy.ID != 0 {
		fields.Set("storage_policy", t.policy.Key())
	}
	return fields
}

// judgePolicy takes the job that was to make the VM, and adds the way out to a refusal over the storage policy.
func (t *Trial) judgePolicy(j *job.Job, err error) error {
	if j == nil || t.policy.ID == 0 {
		return err
	}
	if err == nil && t.ownsGroup() {
		t.report.judge(groupPolicy, false, "a new group took a VM")
	}
	refused := slices.ContainsFunc(j.Steps, func(s job.Step) bool { // only the controller's words tell the cause
		return s.State == job.StepFailed && strings.Contains(strings.ToLower(s.Failure.Words), "polic")
	})
	if !refused {
		return err
	}
	if t.ownsGroup() {
		t.report.judge(groupPolicy, true, "a new group refused a VM over its storage policy")
	}
	p := asProblem(err)
	return &problem{result: Failed, finding: p.finding + "; " + policyAdvice, words: p.words}
}
