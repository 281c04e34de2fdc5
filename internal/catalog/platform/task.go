package platform

import (
	"context"
	"strings"

	"decort-console/internal/catalog/kinds"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/resource"
)

// Tasks is the kind for the controller's own tasks.
var Tasks = &resource.Kind[decort.TaskRecord]{
	Info: resource.Info{Slug: kinds.Task, Title: "Running tasks", Section: kinds.PlatformSection, Icon: "activity",
		Modes: resource.AdminOnly},
	Source: resource.Source[decort.TaskRecord]{List: (*decort.Client).RunningTasks, Get: (*decort.Client).TaskRecord},
	State:  taskBadge,
	Columns: []resource.Column[decort.TaskRecord]{
		{Key: "stage", Title: "Stage", Value: func(t decort.TaskRecord) display.Value { return display.Text(t.Stage) }},
		{Key: "user", Title: "Started by", Value: func(t decort.TaskRecord) display.Value {
			return kinds.UserLink(t.StartedBy)
		}},
		{Key: "updated", Title: "Last progress", Value: func(t decort.TaskRecord) display.Value {
			return display.When(t.UpdatedAt)
		}},
	},
	Facts: func(_ context.Context, _ *decort.Client, t decort.TaskRecord) []display.Fact {
		return []display.Fact{
			display.Is("Stage", display.Text(t.Stage)), display.Is("Error", display.Text(t.Error)),
			display.Is("Started by", kinds.UserLink(t.StartedBy)),
			display.Is("Last progress", display.When(t.UpdatedAt)),
		}
	},
	Tabs: []resource.Tab[decort.TaskRecord]{
		{Slug: "log", Title: "Log", Panels: []resource.Panel[decort.TaskRecord]{{Title: "Log", Load: taskLog}}},
	},
}

// taskBadge goes by the error, not the status: a task that has completed with one has failed.
func taskBadge(t decort.TaskRecord) display.Value {
	switch {
	case t.Completed && t.Error != "":
		return display.Badge(display.Bad, "Failed")
	case t.Completed:
		return display.Badge(display.Good, "Succeeded")
	case t.Status == decort.Status(decort.Scheduled):
		return display.Badge(display.Changing, "Queued")
	}
	return display.Badge(display.Changing, "In progress")
}

func taskLog(_ context.Context, _ *decort.Client, t decort.TaskRecord) (display.Content, error) {
	if len(t.Log) == 0 {
		return display.Content{Note: display.Say("Nothing here yet.").Text}, nil
	}
	return display.Content{Text: strings.Join(t.Log, "\n")}, nil
}
