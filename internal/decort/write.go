package decort

import (
	"context"
	"encoding/json"
	"time"
)

// writeTimeout is a little over the 20 minutes for which a call may block.
const writeTimeout = 21 * time.Minute

// A Reply is what an accepted write returned. After a 204 it is empty, even for a write that makes something.
type Reply struct {
	// ID is set if the write made something.
	ID ID `json:"id,omitempty"`
	// Task is set if the work goes on in a task.
	Task string `json:"task,omitempty"`
	// Deferred means that the change is saved and takes effect at the next start.
	Deferred bool `json:"deferred,omitempty"`
}

// Token returns the user's token, refreshed if it is about to expire.
func (c *Client) Token(ctx context.Context) (Token, error) { return c.tokens.Token(ctx) }

// Renew replaces a token that Send found rejected.
func (c *Client) Renew(ctx context.Context, rejected Token) error {
	_, err := c.tokens.Renew(ctx, rejected)
	return err
}

// Send makes a write exactly once. It never retries, even after a 429: see Uncertain for what a failure means.
func (c *Client) Send(ctx context.Context, call Call, token Token) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	answer, err := c.exchange(ctx, c.controller.oneShot, call, token, response.checkWrite)
	if err != nil {
		return Reply{}, err
	}
	return answer.reply(call.Async), nil
}

// A Task is a long call in progress. A failed one is completed and has an Error.
type Task struct {
	ID        string          `json:"auditId"`
	Completed bool            `json:"completed"`
	Error     string          `json:"error"`
	Stage     string          `json:"stage"`
	Log       []string        `json:"log"`
	Result    json.RawMessage `json:"result"`
}

// MadeID is the ID of what the task made, or 0.
func (t Task) MadeID() ID { return idIn(t.Result) }

// Task reads a task's progress.
func (c *Client) Task(ctx context.Context, id string) (Task, error) {
	return get[Task](ctx, c, call("tasks/get").with(arg("auditId", id)))
}
