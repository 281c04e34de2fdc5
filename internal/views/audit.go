package views

import (
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

// plainAuditSentences go by event and detail.
var plainAuditSentences = map[string]i18n.Key{
	"sign_out/":                          "Signed out",
	"sign_out/unknown to the controller": "Was signed out, as the controller no longer knows the user",
	"standing_access/grant":              "Granted standing access",
	"standing_access/revoke":             "Revoked standing access",
	"history/start":                      "Started collecting history",
	"history/stop":                       "Stopped collecting history",
}

// namedAuditSentences do too, and take the entry's name.
var namedAuditSentences = map[string]i18n.Key{
	"download/csv":                 "Exported %s",
	"download/xlsx":                "Exported %s",
	"notifications/add-mail":       "Added the address %s for notifications",
	"notifications/remove-mail":    "Removed the address %s from notifications",
	"notifications/add-webhook":    "Added the webhook %s",
	"notifications/remove-webhook": "Removed the webhook %s",
	"saved/save-ssh_key":           "Saved the SSH key %s",
	"saved/remove-ssh_key":         "Removed the saved SSH key %s",
	"saved/save-cloud_init":        "Saved the cloud-init %s",
	"saved/remove-cloud_init":      "Removed the saved cloud-init %s",
	"schedule/create":              "Created the schedule %s",
	"schedule/edit":                "Edited the schedule %s",
	"schedule/pause":               "Paused the schedule %s",
	"schedule/resume":              "Resumed the schedule %s",
	"schedule/skip":                "Skipped the next run of the schedule %s",
	"schedule/delete":              "Deleted the schedule %s",
}

// priceSentences go by the first word of the detail, and take the day that follows it.
var priceSentences = map[string]i18n.Key{"set": "Set the prices from %s", "delete": "Removed the prices from %s"}

// Sentence words the entry. The title is that of the action or secret access in its detail, and may be empty.
func (e AuditEntry) Sentence(title i18n.Key) i18n.Message {
	if sentence, ok := plainAuditSentences[e.Event+"/"+e.Detail]; ok {
		return i18n.M(sentence)
	}
	if sentence, ok := namedAuditSentences[e.Event+"/"+e.Detail]; ok {
		return i18n.M(sentence, e.Name)
	}
	slug, given, _ := strings.Cut(e.Detail, " ")
	switch e.Event {
	case "job":
		return i18n.M("Asked for “%s” on %s", titleOr(title, e.Detail), e.Name)
	case "job_decision":
		return i18n.M("Answered “%s” to a job on %s", titleOr(DecisionTitle(e.Detail), e.Detail), e.Name)
	case "reveal", "download", "open":
		return withDetail(i18n.M("Used “%s” on %s", titleOr(title, slug), e.Name), given)
	case "sign_in":
		return i18n.M("Signed in with %s", e.Detail)
	case "sign_in_failed":
		return i18n.M("Tried to sign in with %s", e.Detail)
	case "prices":
		if sentence, ok := priceSentences[slug]; ok {
			return i18n.M(sentence, given)
		}
	case "protected":
		return withDetail(i18n.M("Protected %s", e.Name), e.Detail)
	case "unprotected":
		return withDetail(i18n.M("Lifted the protection of %s", e.Name), e.Detail)
	}
	event := i18n.Raw(e.Event)
	for _, known := range AuditEvents {
		if known.Key == e.Event {
			event = known.Label
		}
	}
	return withDetail(event, strings.TrimSpace(e.Detail+" "+e.Name))
}

func titleOr(title i18n.Key, slug string) i18n.Message {
	if title == "" {
		return i18n.Raw(slug)
	}
	return i18n.M(title)
}

func withDetail(sentence i18n.Message, detail string) i18n.Message {
	if detail == "" {
		return sentence
	}
	return i18n.M("%s: %s", sentence, detail)
}

func (e AuditEntry) result() display.Value {
	switch {
	case e.Event == "sign_in_failed":
		return display.Badge(display.Bad, "Refused")
	case e.Outcome == "cut_short":
		return display.Badge(display.Bad, "Cut short")
	case e.Outcome == "unfinished":
		return display.Badge(display.Caution, "Not finished")
	case e.Outcome == "" && e.JobID != "":
		return display.Say("Job")
	}
	return JobBadge(e.Outcome)
}
