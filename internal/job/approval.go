package job

import (
	"slices"
	"strings"
	"time"

	"decort-console/internal/i18n"
	"decort-console/internal/plan"
)

// This file holds the rules for a job that a protection stands in the way of.

// The decisions of a second person.
const (
	Approve Decision = "approve"
	Reject  Decision = "reject"
)

// An Approval is a job's request for a second person, and their consent once it is given.
type Approval struct {
	// Accounts are those that an approver must administer. An empty name stands for the platform.
	Accounts []string `json:"accounts"`
	// Lasts is how long each request for it stays open.
	Lasts     time.Duration `json:"lasts,omitempty"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero"`
	By        string        `json:"by,omitempty"`
	At        time.Time     `json:"at,omitzero"`
}

// A Proposal is what an approver is shown beside the job's steps: the rest of its owner's preview.
type Proposal struct {
	// Protections are the only ones that the approval overrules.
	Protections []plan.Protection `json:"protections"`
	Warnings    []i18n.Message    `json:"warnings,omitempty"`
	// Changes are those of a parent's children.
	Changes  []plan.Affected `json:"changes,omitempty"`
	Affected []plan.Affected `json:"affected,omitempty"`
	// Approvers are told of the request. Who may answer it is asked of the controller when they do.
	Approvers []string `json:"approvers,omitempty"`
	// Namesakes have an approver's login from another issuer.
	Namesakes []string `json:"namesakes,omitempty"`
}

// SamePerson reports whether two users may be one person, signed in two ways.
func SamePerson(a, b string) bool {
	return slices.ContainsFunc(LoginsOf(a), func(login string) bool { return slices.Contains(LoginsOf(b), login) })
}

// LoginsOf is a user's name without its issuer. It allows for a legacy password, which may be that of a user whose name
// has an issuer of its own.
func LoginsOf(user string) []string {
	user = strings.ToLower(user)
	if strings.HasSuffix(user, "@legacy") {
		return []string{Person(user), Person(Person(user))}
	}
	return []string{Person(user)}
}

// Propose makes a new job one that needs approval, if its plan does.
func (j *Job) Propose(p plan.Plan, lasts time.Duration) {
	if p.NeedsApproval() {
		j.Approval = &Approval{Accounts: p.Guards.Accounts, Lasts: lasts}
		j.Work.Proposal = &Proposal{Protections: p.Guards.Protections, Warnings: p.Warnings,
			Changes: p.Changes(), Affected: p.AllAffected()}
	}
}

// awaitApproval opens the request of a job that needs approval. An earlier approval no longer counts.
func (j *Job) awaitApproval(now time.Time) {
	if j.Approval == nil || j.ParentID != "" {
		return
	}
	j.State, j.Approval.By, j.Approval.At = AwaitingApproval, "", time.Time{}
	j.Approval.ExpiresAt = now.Add(j.Approval.Lasts)
	if !j.Later.IsZero() && j.Later.At.Before(j.Approval.ExpiresAt) {
		j.Approval.ExpiresAt = j.Later.At
	}
}

// Verdicts lists what an administrator of the job's accounts can tell it now.
func (j *Job) Verdicts(user string, now time.Time) []Decision {
	if j.State != AwaitingApproval || j.RequestExpired(now) || SamePerson(user, j.Owner) {
		return nil
	}
	return []Decision{Approve, Reject}
}

// Judge applies the verdict of an administrator of the job's accounts.
func (j *Job) Judge(verdict Decision, user string, now time.Time) error {
	if !slices.Contains(j.Verdicts(user, now), verdict) {
		return ErrNotPossible
	}
	j.Decided++
	if verdict == Reject {
		j.cutShort(Cancelled, plan.Failure{Message: i18n.M("%s rejected the request.", user)}, now)
		return nil
	}
	j.State, j.Approval.By, j.Approval.At = Queued, user, now
	if !j.Later.IsZero() {
		j.State = Scheduled
	}
	return nil
}

// RequestExpired reports whether the job has waited too long for approval.
func (j *Job) RequestExpired(now time.Time) bool {
	return j.State == AwaitingApproval && now.After(j.Approval.ExpiresAt)
}

// ExpireRequest cancels a job whose request has expired.
func (j *Job) ExpireRequest(now time.Time) {
	j.cutShort(Cancelled, plan.Failure{Message: i18n.M("The request expired, as nobody approved it in time.")}, now)
}

// NoteLosses takes in those of a fresh plan. A job that has begun keeps the former too,
// since its own steps may hide them from a plan while its next step still causes them.
func (j *Job) NoteLosses(fresh []plan.Loss) {
	if !j.Frozen {
		j.Work.Losses = fresh
		return
	}
	for _, loss := range fresh {
		if !slices.Contains(j.Work.Losses, loss) {
			j.Work.Losses = append(j.Work.Losses, loss)
		}
	}
}

// Barred says why the protections keep the job from going on. It is zero if they do not.
func (j *Job) Barred(protections []plan.Protection) i18n.Message {
	if forbidding := plan.Forbidding(protections); forbidding != nil {
		return forbidding.Refusal()
	}
	for _, p := range protections {
		if !j.overrules(p) {
			return i18n.Sentences(
				i18n.M("The job has no approval for a protection that has come since. Ask again from its form."),
				p.Request())
		}
	}
	return i18n.Message{}
}

func (j *Job) overrules(p plan.Protection) bool {
	return j.Approval != nil && j.Approval.By != "" &&
		slices.ContainsFunc(j.Work.Proposal.Protections, func(shown plan.Protection) bool { return shown.ID == p.ID })
}
