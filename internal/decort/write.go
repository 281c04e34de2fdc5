package decort

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"time"
)

// writeTimeout is a little over the 20 minutes for which a call may block.
const writeTimeout = 21 * time.Minute

// A Reply is what an accepted write returned.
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

// Send makes a write exactly once. It never retries: see Uncertain for what a failure means.
func (c *Client) Send(ctx context.Context, call Call, token Token) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	status, body, err := c.exchange(ctx, c.controller.oneShot, call, token)
	body = bytes.TrimSpace(body)
	switch {
	case err != nil:
		return Reply{}, err
	case status == http.StatusAccepted:
		return Reply{Deferred: true}, nil
	case bytes.EqualFold(body, []byte("false")): // a failure, whatever the status (GEN-13)
		return Reply{}, &Error{Kind: ErrRefused, Path: call.Endpoint(c.mode), Status: status, Words: "false"}
	}
	reply := Reply{ID: idIn(body)}
	if call.Async && reply.ID == 0 && json.Unmarshal(body, &reply.Task) != nil {
		return Reply{}, &Error{Kind: ErrGarbled, Path: call.Endpoint(c.mode), Status: status}
	}
	return reply, nil
}

// idIn finds a new object's ID in any of the forms that it comes in: a number, a numeric
// string, an array that holds one, or an object with an id (GEN-5, IMG-2, FLP-1).
func idIn(value json.RawMessage) ID {
	if n, err := strconv.Atoi(unquote(value)); err == nil {
		return ID(n)
	}
	var several []json.RawMessage
	if json.Unmarshal(value, &several) == nil {
		for _, item := range several {
			if id := idIn(item); id != 0 {
				return id
			}
		}
	}
	var object struct{ ID ID }
	_ = json.Unmarshal(value, &object) // anything else holds no ID
	return object.ID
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

// missing turns "not found" into a plain false, for checks that something is gone.
func missing(err error) bool { return errors.Is(err, ErrNotFound) }
