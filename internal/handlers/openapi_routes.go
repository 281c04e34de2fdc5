package handlers

import (
	"net/http"
	"slices"
	"time"

	"decort-console/internal/billing"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/job"
	"decort-console/internal/notify"
	"decort-console/internal/openapi"
	"decort-console/internal/resource"
	"decort-console/internal/saved"
	"decort-console/internal/schedule"
	"decort-console/internal/scheduler"
	"decort-console/internal/store"
	"decort-console/internal/views"
)

// This file describes the routes that belong to no kind. A test fails on a route that is missing here.

var noContent = openapi.Replies{http.StatusNoContent: nil}

// bodyOf is a body that is decoded strictly into a struct.
func bodyOf[T any](a apiDescription, required ...string) *openapi.Schema {
	body := openapi.InPlace[T](a.Builder)
	body.Required, body.AdditionalProperties = required, false
	return body
}

func (a apiDescription) jobs() {
	a.Section("jobs", "Jobs")
	filters := queryOf(func(f *form.Form) { declareJobFilter(f, new(store.JobFilter), new(string), ownerAnybody) })
	a.Get("/jobs", openapi.Route{ID: "jobs_list", Summary: "List them",
		Parameters: append(filters, listQuery("q", "page", "size")...), Replies: answers[listOf[views.Job]](a)})
	a.Get("/jobs/{job}", openapi.Route{ID: "jobs_get", Summary: "Read one", Replies: answers[views.Job](a),
		Parameters: []openapi.Parameter{openapi.InQuery("wait",
			"Answer once it has ended or waits for a person, or else after a time such as 30s. The longest is "+
				shortDuration(maxWait)+".", openapi.Text(""))}})

	dryRun := []openapi.Parameter{dryRunParameter}
	decide := func(decision job.Decision, summary string, body *openapi.Schema, replies openapi.Replies) {
		a.Post("/jobs/{job}/"+string(decision), openapi.Route{ID: operationID("jobs", string(decision)),
			Summary: summary, Parameters: dryRun, Body: body, Replies: replies})
	}
	decide(job.Cancel, "Cancel it", nil, changes[rerunsJSON](a))
	decide(job.Retry, "Run it, or some of its children, again", bodyOf[childrenJSON](a), changes[rerunsJSON](a))
	decide(job.Happened, "Say that the step in doubt took effect", nil, changes[rerunsJSON](a))
	decide(job.SendAgain, "Send the step in doubt again", nil, changes[rerunsJSON](a))
	decide(job.GiveUp, "Give up the step in doubt", nil, changes[rerunsJSON](a))
	decide(job.Approve, "Approve it, as a second person", nil, changes[views.Job](a))
	decide(job.Reject, "Reject it, as a second person", nil, changes[views.Job](a))
	a.Post("/jobs/{job}/revert", openapi.Route{ID: "jobs_revert", Summary: "Put back what it changed, by a new job",
		Parameters: changeParameters, Body: changeBody(nil), Replies: changes[dryRunJSON](a)})

	a.Get("/events", openapi.Route{ID: "events", Summary: "Follow jobs as server-sent events",
		Description: `The data of each "job" event is a Job.`, Files: []string{"text/event-stream"},
		Parameters: []openapi.Parameter{
			openapi.InQuery("owner", "An admin gets everyone's jobs without it.", openapi.OneOf(ownerMe)),
			openapi.InQuery("after", "In place of Last-Event-ID.", openapi.Text("")),
			{Name: "Last-Event-ID", In: "header", Description: "Resume after that event.", Schema: openapi.Text("")}}})
}

func (a apiDescription) notifications() {
	const root = views.NoticesPath
	paged, queued := listQuery("page", "size"), openapi.Replies{http.StatusAccepted: schemaOf[views.Delivery](a)}
	channel := bodyOf[notify.Request](a, "kind")
	channel.Set("kind", openapi.OneOf(notify.Mail, notify.Webhook, notify.Mattermost, notify.Slack, notify.Telegram))

	a.Section("notifications", "Notifications")
	a.Get(root, openapi.Route{ID: "notifications_list", Summary: "List them", Parameters: paged,
		Replies: answers[noticesJSON](a)})
	a.Post(root+"/read", openapi.Route{ID: "notifications_read", Summary: "Mark them as read, up to an ID",
		Body: bodyOf[readThroughJSON](a, "through"), Replies: noContent})
	a.Post(root+"/test", openapi.Route{ID: "notifications_test", Summary: "Send a test to the bell", Replies: noContent})
	a.Get(root+"/settings", openapi.Route{ID: "notifications_get_settings", Summary: "Read the settings",
		Replies: answers[views.NoticeSettings](a)})
	a.Post(root+"/settings", openapi.Route{ID: "notifications_set_settings", Summary: "Change the settings",
		Body: bodyOf[settingsChangeJSON](a), Replies: answers[views.NoticeSettings](a)})
	a.Get(root+"/channels", openapi.Route{ID: "channels_list", Summary: "List the channels",
		Replies: answers[listOf[views.Channel]](a)})
	a.Post(root+"/channels", openapi.Route{ID: "channels_add", Summary: "Add a channel", Body: channel,
		Replies: openapi.Replies{http.StatusCreated: schemaOf[views.Channel](a)}})
	a.Post(root+"/channels/{channel}/test", openapi.Route{ID: "channels_test", Summary: "Send a test to a channel",
		Replies: queued})
	a.Post(root+"/channels/{channel}/delete", openapi.Route{ID: "channels_delete", Summary: "Remove a channel",
		Replies: noContent})
	a.Get(root+"/deliveries", openapi.Route{ID: "deliveries_list", Summary: "List what was sent to channels",
		Parameters: paged, Replies: answers[listOf[views.Delivery]](a)})
	a.Post(root+"/deliveries/{delivery}/retry", openapi.Route{ID: "deliveries_retry",
		Summary: "Send a failed message again", Replies: queued})
}

func (a apiDescription) saved() {
	body := bodyOf[saveRequest](a, "kind", "text")
	body.Set("kind", openapi.OneOf(saved.SSHKey, saved.CloudInit))
	a.Section("saved", "Saved SSH keys and cloud-init")
	a.Get("/saved", openapi.Route{ID: "saved_list", Summary: "List yours", Replies: answers[listOf[saved.Item]](a)})
	a.Post("/saved", openapi.Route{ID: "saved_add", Summary: "Save some keys, or one cloud-init", Body: body,
		Replies: openapi.Replies{http.StatusCreated: schemaOf[listOf[saved.Item]](a)}})
	a.Post("/saved/{saved}/delete", openapi.Route{ID: "saved_delete", Summary: "Remove one", Replies: noContent})
}

func (a apiDescription) standingAccess() {
	const root = "/standing-access"
	access := answers[views.StandingAccess](a)
	credentials := form.DescribePlain(func(f *form.Form) {
		declareKey(f, new(string), new(string))
		declarePassword(f, new(string))
	})
	a.Section("standing-access", "Standing access")
	a.Get(root, openapi.Route{ID: "standing_access_get", Summary: "Read yours", Replies: access})
	a.Post(root, openapi.Route{ID: "standing_access_grant", Summary: "Grant it", Body: openapi.Form(credentials),
		Description: "With no body it keeps your present sign-in. " +
			"A key is for DECS3O, and a password for a legacy user.",
		Replies: access})
	a.Post(root+"/revoke", openapi.Route{ID: "standing_access_revoke", Summary: "Revoke it", Replies: access})
}

func (a apiDescription) search(mode decort.Mode) {
	m := string(mode)
	a.Section(m+"/search", "Search and the recycle bin")
	a.Get("/"+m+"/search", openapi.Route{ID: operationID(m, "search"), Summary: "Search every kind",
		Parameters: listQuery("q"), Replies: answers[foundJSON](a)})
	a.Get("/"+m+"/"+views.BinSection, openapi.Route{ID: operationID(m, views.BinSection),
		Summary: "List the recycle bin", Replies: answers[foundJSON](a),
		Parameters: append(listQuery("q", "page", "size", "refresh"),
			openapi.InQuery("kind", "Kind.", openapi.Text("")))})
}

func (a apiDescription) schedules(mode decort.Mode, kinds resource.Registry) {
	root, one := "/"+string(mode)+"/"+views.SchedulesSection, answers[views.Schedule](a)
	id := func(word string) string { return operationID(string(mode), views.SchedulesSection, word) }
	fields := scheduler.Describe(kinds, mode)
	create, edit := scheduleBody(fields), scheduleBody(fields)
	create.Required, edit.Required = []string{"name", "kind", "action", zoneField}, nil
	create.Properties["ceiling"].Default = nil // it depends on how many are covered
	for _, property := range edit.Properties {
		property.Default = nil
	}
	edit.Set("revision", &openapi.Schema{Type: openapi.Types{"integer"},
		Description: "Refuse the edit unless the schedule is still at this revision."})

	a.Section(root[1:], "Schedules")
	a.Get(root, openapi.Route{ID: id("list"), Summary: "List them", Parameters: listQuery("q", "page", "size"),
		Replies: answers[listOf[views.Schedule]](a)})
	a.Post(root, openapi.Route{ID: id("create"), Summary: "Make one", Parameters: changeParameters, Body: create,
		Replies: openapi.Replies{http.StatusOK: one[http.StatusOK], http.StatusCreated: one[http.StatusOK]}})
	a.Get(root+"/{schedule}", openapi.Route{ID: id("get"), Summary: "Read one, with its last runs", Replies: one})
	a.Post(root+"/{schedule}/edit", openapi.Route{ID: id("edit"), Summary: "Change the fields that are given",
		Parameters: []openapi.Parameter{dryRunParameter}, Body: edit, Replies: one})

	command := func(slug, summary string, replies openapi.Replies, parameters ...openapi.Parameter) {
		a.Post(root+"/{schedule}/"+slug,
			openapi.Route{ID: id(slug), Summary: summary, Parameters: parameters, Replies: replies})
	}
	running := openapi.Replies{http.StatusAccepted: schemaOf[acceptedJSON](a)}
	command("run", "Run it now", running, keyParameter)
	command(schedule.Start, "Start now what it has stopped", running, keyParameter)
	command("pause", "Pause it", one)
	command("resume", "Resume it", one)
	command("skip", "Skip its next run", one)
	command("delete", "Delete it", noContent)
}

func scheduleBody(fields []form.Description) *openapi.Schema {
	body := openapi.Form(fields)
	body.Set("input", &openapi.Schema{Type: openapi.Types{"object"}, Description: "The action's own fields."})
	return body
}

func (a apiDescription) history(mode decort.Mode) {
	m, files := string(mode), []string{"text/csv", xlsxType}
	report := func(slug, summary string, declare func(*form.Form), replies openapi.Replies, more ...openapi.Parameter) {
		parameters := slices.Concat(queryOf(declare), more, []openapi.Parameter{
			openapi.InQuery("account", "An ID, or a name that only one has.", openapi.Text("")),
			openapi.InQuery("group", "An ID, or a name that only one has.", openapi.Text("")),
			openapi.InQuery("format", "A file in place of JSON.", openapi.OneOf("csv", "xlsx"))})
		if i := slices.IndexFunc(parameters, func(p openapi.Parameter) bool { return p.Name == "month" }); i >= 0 {
			parameters[i] = openapi.InQuery("month", "Such as 2026-03. By default, this month.", openapi.Text(""))
		}
		a.Get("/"+m+"/"+slug, openapi.Route{ID: operationID(m, slug), Summary: summary, Parameters: parameters,
			Replies: replies, Files: files})
	}
	a.Section(m+"/history", "History")
	report("usage", "What was used", func(f *form.Form) {
		declareUsage(f, new(history.Period), new(history.Period), new(string), time.Now())
	}, answers[views.Usage](a))
	report("bills", "What a month cost", func(f *form.Form) { declareMonth(f, new(history.Period), time.Now()) },
		answers[views.Bills](a))
	report("changes", "What has changed, and who changed it",
		func(f *form.Form) { declareChangeFilter(f, new(store.ChangeFilter), time.UTC) },
		answers[listOf[views.TimelineEntry]](a), listQuery("page", "size")...)
}

func (a apiDescription) administration() {
	collecting, tariff := answers[views.Collecting](a), answers[listOf[billing.PriceList]](a)
	prices := openapi.Form(form.DescribePlain(func(f *form.Form) {
		declared, _ := priceForm(nil, nil, time.Now())
		f.Adopt(declared)
	}))
	prices.Properties["from"].Default = nil // today
	auditQuery := queryOf(func(f *form.Form) { declareAuditFilter(f, new(store.AuditFilter)) })

	a.Section("admin/console", "Collecting, prices, capacity and the audit log")
	a.Get("/admin/history", openapi.Route{ID: "admin_history_get", Summary: "Whether history is collected",
		Replies: collecting})
	a.Post("/admin/history/start", openapi.Route{ID: "admin_history_start", Summary: "Start collecting",
		Replies: collecting})
	a.Post("/admin/history/stop", openapi.Route{ID: "admin_history_stop", Summary: "Stop collecting",
		Replies: collecting})
	a.Get("/admin/prices", openapi.Route{ID: "admin_prices_list", Summary: "List the price lists", Replies: tariff})
	a.Post("/admin/prices", openapi.Route{ID: "admin_prices_set", Summary: "Set a price list", Body: prices,
		Replies: tariff})
	a.Post("/admin/prices/delete", openapi.Route{ID: "admin_prices_delete", Summary: "Delete a price list",
		Body:    openapi.Form(form.DescribePlain(func(f *form.Form) { f.Date(new(time.Time), "from", "First day") })),
		Replies: tariff})
	a.Get("/admin/capacity", openapi.Route{ID: "admin_capacity", Summary: "What is left, and when it runs out",
		Replies: answers[listOf[views.Place]](a)})
	a.Get("/admin/audit", openapi.Route{ID: "admin_audit", Summary: "The console's audit log",
		Parameters: append(auditQuery, listQuery("q", "page", "size")...),
		Replies:    answers[listOf[views.AuditEntry]](a)})
}
