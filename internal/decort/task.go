package decort

import (
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/sync/errgroup"
)

const startersAtOnce = 8

// A TaskRecord is anyone's Task, to be looked at. It drops the result, which may be a secret.
type TaskRecord struct {
	Object
	ID        string   `json:"auditId"`
	Completed bool     `json:"completed"`
	Error     string   `json:"error"`
	Stage     string   `json:"stage"`
	Log       []string `json:"log"`
	UpdatedAt Unix     `json:"updatedTime"`
	// StartedBy is the only user that a task names.
	StartedBy string `json:"updatedBy,omitempty"`
}

// UnmarshalJSON names a task by its ID.
func (t *TaskRecord) UnmarshalJSON(data []byte) error {
	type plain TaskRecord
	err := json.Unmarshal(data, (*plain)(t))
	t.Name = t.ID
	return err
}

// Key is the task's audit ID.
func (t TaskRecord) Key() string { return t.ID }

// TaskRecord reads a task, running or ended.
func (c *Client) TaskRecord(ctx context.Context, id string) (TaskRecord, error) {
	return get[TaskRecord](ctx, c, call("tasks/get").with(arg("auditId", id)))
}

// RunningTasks lists the tasks that have not ended. Query.Name finds part of an ID or a stage.
func (c *Client) RunningTasks(ctx context.Context, q Query) (Page[TaskRecord], error) {
	if q.ID != 0 {
		return Page[TaskRecord]{}, nil
	}
	all, err := items[TaskRecord](ctx, c, call("tasks/list"))
	if err != nil {
		return Page[TaskRecord]{}, err
	}
	page := pageOf(slices.DeleteFunc(all, func(t TaskRecord) bool { return !anyContains(q.Name, t.ID, t.Stage) }), q)
	c.addStarters(ctx, page.Items)
	return page, nil
}

// addStarters reads each task, since the list does not say whose they are.
// One that cannot be read stays as it was listed.
func (c *Client) addStarters(ctx context.Context, tasks []TaskRecord) {
	var reading errgroup.Group
	reading.SetLimit(startersAtOnce)
	for i := range tasks {
		reading.Go(func() error {
			if task, err := c.TaskRecord(ctx, tasks[i].ID); err == nil {
				tasks[i].StartedBy = task.StartedBy
			}
			return nil
		})
	}
	_ = reading.Wait() // none fails
}
