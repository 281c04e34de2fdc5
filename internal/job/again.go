package job

import (
	"net/url"

	"decort-console/internal/plan"
)

// KeptInput is a job's input without its secrets. It outlasts the job's Work, to fill in its form again.
type KeptInput struct {
	Values url.Values `json:"values,omitempty"`
	// First is the request's own.
	First          string `json:"first,omitempty"`
	SecretsLeftOut bool   `json:"secretsLeftOut,omitempty"`
}

// IsBulk reports whether the job is one action on many resources.
func (j *Job) IsBulk() bool { return j.ResourceID == "" && !j.Creates }

// Request is what the job was asked for, as far as that is kept. A job of an earlier release may have lost its input.
func (j *Job) Request() (request plan.Request, hasInput bool) {
	if j.Work != nil {
		return j.Work.Request, true
	}
	request = plan.Request{Mode: j.Mode, Kind: j.Kind, Bulk: j.IsBulk(), Action: j.Action}
	if !j.Creates {
		request.ID = j.ResourceID
	}
	if j.Input != nil {
		request.Input, request.First = j.Input.Values, j.Input.First
	}
	return request, j.Input != nil
}
