package harness

import (
	"encoding/json"
	"net/http"
	"strings"
)

// The API's JSON is declared apart from the console's own types so that a change of it fails the tests.

// A Job is a job as the API shows it.
type Job struct {
	ID, State, Owner, Title, Subject string
	RunAt                            string `json:"run_at"`
	Warnings                         []string
	ResourceID                       string `json:"resource_id"`
	Steps                            []Step
	Error                            Failure
	Decisions                        []string
	Alert                            string
	Remains                          []struct{ Kind, ID, Name, State string }
	Candidates                       []Candidate
	FormURL                          string `json:"form_url"`
	AgainURL                         string `json:"again_url"`
	Reverts                          string
	Revertible                       bool
	WaitsForSlot                     bool                       `json:"waits_for_slot"`
	WaitsFor                         struct{ ID, State string } `json:"waits_for"`
}

// A Candidate is something that a [Job]'s call with an unknown outcome may have made.
type Candidate struct{ Kind, ID, Name string }

// A Step is one step of a [Job].
type Step struct {
	Title, State, Stage, Note string
	Log                       []string
	Error                     Failure
}

// A Failure is why a job or a step failed, in the console's words and in the controller's.
type Failure struct{ Message, Controller string }

// A Problem is the body of an API error.
type Problem struct {
	Status int
	Code   string
	Detail string
	Errors []struct{ Field, Detail string }
}

// An Item is what every resource has in the API.
type Item struct {
	ID   json.RawMessage
	Name string
}

// A List is one page of an API list.
type List[T any] struct {
	Items []T
	Total int
}

// Key is the ID as it appears in a path, whether it is a number or a string.
func (i Item) Key() string { return strings.Trim(string(i.ID), `"`) }

// StepStates lists the state of each step.
func (j Job) StepStates() []string {
	var states []string
	for _, s := range j.Steps {
		states = append(states, s.State)
	}
	return states
}

// Names lists what an API list returns.
func (p *Person) Names(path string) []string {
	p.T.Helper()
	var names []string
	for _, found := range Decode[List[Item]](p.Get(path).Expect(http.StatusOK)).Items {
		names = append(names, found.Name)
	}
	return names
}
