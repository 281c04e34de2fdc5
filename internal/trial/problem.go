package trial

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/job"
	"decort-console/internal/plan"
)

// A problem is why a step is not done. Its finding names nothing of the cloud's, and its words may.
type problem struct {
	result         Result
	finding, words string
}

func (p *problem) Error() string { return strings.TrimSuffix(p.finding+": "+p.words, ": ") }

var errInterrupted = &problem{result: Interrupted}

func skip(reason string) error  { return &problem{result: Skipped, finding: reason} }
func fail(finding string) error { return &problem{result: Failed, finding: finding} }

// asProblem sorts any error into what may go into a bug report and what may not.
func asProblem(err error) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	if errors.Is(err, context.Canceled) {
		return errInterrupted
	}
	if failure, ok := errors.AsType[*decort.Error](err); ok {
		finding := strings.TrimPrefix(failure.Path+": "+failure.Kind.Error(), ": ")
		if failure.Status != 0 {
			finding += fmt.Sprintf(" (HTTP %d)", failure.Status)
		}
		return &problem{result: Failed, finding: finding, words: failure.Words}
	}
	if errors.Is(err, decort.ErrUnauthorized) {
		return &problem{result: Failed, finding: decort.ErrUnauthorized.Error()}
	}
	return &problem{result: Failed, finding: "an unexpected error", words: err.Error()}
}

// problemOf is nil for a job that succeeded.
func problemOf(j *job.Job) error {
	switch j.State {
	case job.Succeeded:
		return nil
	case job.Cancelled:
		return errInterrupted
	}
	for _, step := range j.Steps {
		if step.State == job.StepFailed {
			return stepProblem(Failed, step)
		}
	}
	return failureProblem(Failed, "the job", j.Failure)
}

func stepProblem(result Result, step job.Step) error {
	if step.Endpoint == "" {
		return failureProblem(result, "a check of the job", step.Failure)
	}
	return failureProblem(result, step.Endpoint, step.Failure)
}

func failureProblem(result Result, where string, failure plan.Failure) error {
	message := strings.TrimSuffix(failure.Message.Error(), ".")
	if len(failure.Message.Args) > 0 { // which may be names
		return &problem{result: result, finding: where, words: strings.TrimSpace(message + ". " + failure.Words)}
	}
	return &problem{result: result, finding: where + ": " + message, words: failure.Words}
}
