package handlers

import (
	"net/http"

	"decort-console/internal/i18n"
	"decort-console/internal/job"
	"decort-console/internal/plan"
	"decort-console/internal/views"
)

// jobOf words a job in the caller's language, for pages, the JSON API and the stream alike.
func jobOf(r *http.Request, j *job.Job) views.Job {
	lang := envOf(r).Lang
	view := views.Job{
		ID: j.ID, State: string(j.State), StateText: views.JobBadge(string(j.State)).Text.In(lang),
		Owner: j.Owner, Mode: string(j.Mode), Kind: j.Kind, ResourceID: j.ResourceID, Action: j.Action,
		Title: j.Title.In(lang), Subject: j.Subject, Reason: j.Reason, Resources: j.Resources,
		ParentID: j.ParentID, Children: j.Children, Reverts: j.Reverts,
		RunAt: j.ScheduledFor().At, TimeZone: j.ScheduledFor().Zone,
		After: j.After, Builds: j.Builds,
		Error: errorOf(j.Failure, lang), Cancelling: j.CancelAsked && !j.State.Ended(),
		CreatedAt: j.CreatedAt, UpdatedAt: j.UpdatedAt, EndedAt: j.EndedAt, Approval: approvalOf(j),
	}
	if j.LeftStopped() {
		view.Alert = i18n.M(
			"This job stopped something and could not make sure that it runs again. It may be off: look, and start it.").
			In(lang)
	}
	for _, step := range j.Steps {
		shown := views.StepOf(step.Summary, lang)
		shown.State, shown.Endpoint, shown.StartedAt, shown.EndedAt = string(step.State), step.Endpoint,
			step.StartedAt, step.EndedAt
		shown.Task, shown.Stage, shown.Log = step.Reply.Task, step.Stage, step.Log
		shown.Note, shown.Error = step.Note.In(lang), errorOf(step.Failure, lang)
		view.Steps = append(view.Steps, shown)
		if j.Creates && j.State == job.Succeeded {
			view.Gave = append(view.Gave, step.Changes...)
		}
	}
	return view
}

func jobsOf(r *http.Request, jobs []*job.Job) []views.Job {
	shown := make([]views.Job, len(jobs))
	for i, j := range jobs {
		shown[i] = jobOf(r, j)
	}
	return shown
}

// blockerOf names a job that another waits for only to those who may see it.
func blockerOf(r *http.Request, j *job.Job) views.Blocker {
	blocker := views.Blocker{State: string(j.State)}
	if callerOf(r).maySee(j) {
		blocker.ID, blocker.Title, blocker.Subject, blocker.Owner = j.ID, j.Title.In(envOf(r).Lang), j.Subject, j.Owner
	}
	return blocker
}

func errorOf(f plan.Failure, lang i18n.Lang) *views.JobError {
	if f.IsZero() {
		return nil
	}
	return &views.JobError{Message: f.Message.In(lang), Controller: f.Words}
}
