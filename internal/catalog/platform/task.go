package platform

import (
	"context"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// Tasks is the kind for the controller's own tasks.
var Tasks = &resource.Kind[decort.TaskRecord]{
	Info:     resource.Info{Slug: kinds.Task, Title: "Running tasks", Section: kinds.PlatformSection, Icon: "activity", Modes: resource.AdminOnly},
	Source:   resource.Source[decort.TaskRecord]{List: (*decort.Client).RunningTasks, Get: (*decort.Client).TaskRecord},
	NameIsID: true,
	State:    taskBadge,
	Columns: []resource.Column[decort.TaskRecord]{
		{Key: "stage", Title: "Stage", Value: func(t decort.TaskRecord) resource.Value { return resource.Text(t.Stage) }},
		{Key: "user", Title: "Started by", Value: func(t decort.TaskRecord) resource.Value { return kinds.UserLink(t.StartedBy) }},
		{Key: "updated", Title: "Last progress", Value: func(t decort.TaskRecord) resource.Value { return resource.When(t.UpdatedAt) }},
	},
	Facts: func(_ context.Context, _ *decort.Client, t decort.TaskRecord) []resource.Fact {
		return []resource.Fact{
			resource.Is("Stage", resource.Text(t.Stage)), resource.Is("Error", resource.Text(t.Error)),
			resource.Is("Started by", kinds.UserLink(t.StartedBy)), resource.Is("Last progress", resource.When(t.UpdatedAt)),
		}
	},
	Tabs: []resource.Tab[decort.TaskRecord]{{Slug: "log", Title: "Log", Panels: []resource.Panel[decort.TaskRecord]{{Title: "Log", Load: taskLog}}}},
}

// taskBadge goes by the error, not the status: a task that has completed with one has failed (GEN-4).
func taskBadge(t decort.TaskRecord) resource.Value {
	switch {
	case t.Completed && t.Error != "":
		return resource.Badge(resource.Bad, "Failed")
	case t.Completed:
		return resource.Badge(resource.Good, "Succeeded")
	case t.Status == decort.Status(decort.Scheduled):
		return resource.Badge(resource.Changing, "Queued")
	}
	return resource.Badge(resource.Changing, "In progress")
}

func taskLog(_ context.Context, _ *decort.Client, t decort.TaskRecord) (resource.Content, error) {
	if len(t.Log) == 0 {
		return resource.Content{Note: resource.Say("Nothing here yet.").Text}, nil
	}
	return resource.Content{Text: strings.Join(t.Log, "\n")}, nil
}
