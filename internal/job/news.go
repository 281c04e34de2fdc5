package job

import (
	"maps"

	"decort-console/internal/i18n"
)

// News is what to tell the owner of a job that has just reached its state. text is zero if there is nothing to tell.
// The controller's own words are left to the job's page, as a message goes where the console has no say.
func (j *Job) News() (text, detail i18n.Message) {
	detail = j.Failure.Message
	switch {
	case j.ParentID != "": // its parent speaks for it
		return text, i18n.Message{}
	case j.State == Succeeded:
		text = i18n.M("Succeeded: %s · %s", j.Title, j.Subject)
	case j.State == Failed:
		text = i18n.M("Failed: %s · %s", j.Title, j.Subject)
	case j.State == Cancelled && (j.LeftStopped() || !j.CancelAsked && !j.GivenUp()):
		text = i18n.M("Cancelled: %s · %s", j.Title, j.Subject)
	case j.State == AwaitingApproval:
		text = i18n.M("Waits for approval: %s · %s", j.Title, j.Subject)
		detail = i18n.M("A second person must approve it. You can pass this link on to one.")
	case j.State == NeedsSignIn:
		text = i18n.M("Needs a sign-in: %s · %s", j.Title, j.Subject)
		detail = i18n.M("Sign in to the console, and it will go on.")
	case j.State == NeedsAttention && !j.Restored: // the jobs of a backup are told of together
		text = i18n.M("Needs attention: %s · %s", j.Title, j.Subject)
		detail = i18n.M("The outcome of a step is not known. The job waits for your answer.")
	default:
		return text, i18n.Message{}
	}
	if j.LeftStopped() {
		detail = i18n.Sentences(detail, i18n.M(
			"This job stopped something and could not make sure that it runs again. It may be off: look, and start it."))
	}
	return text, detail
}

// Appeals is what to tell others of a job that has just asked for approval, by user.
func (j *Job) Appeals() map[string]i18n.Message {
	appeals := map[string]i18n.Message{}
	if j.State != AwaitingApproval || j.ParentID != "" || j.Work == nil {
		return appeals
	}
	// A namesake is most likely the approver, signed in another way, but may be anybody. So they get no names.
	for _, user := range j.Work.Proposal.Namesakes {
		appeals[user] = i18n.M("Approval is asked of an administrator with your login")
	}
	// Whoever set a protection may be an admin of the platform, or may have lost all access since. Nor do they.
	for _, protection := range j.Work.Proposal.Protections {
		appeals[protection.By] = i18n.M("Approval is asked for something that you have protected")
	}
	for _, user := range j.Work.Proposal.Approvers {
		appeals[user] = i18n.M("%s asks for your approval: %s · %s", j.Owner, j.Title, j.Subject)
	}
	maps.DeleteFunc(appeals, func(user string, _ i18n.Message) bool { return user == "" || SamePerson(user, j.Owner) })
	return appeals
}
