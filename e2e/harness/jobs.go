package harness

import (
	"fmt"
	"net/http"
	"slices"

	"decort-console/e2e/expect"
)

// Submit makes a job through the API.
func (p *Person) Submit(path, body string) Job {
	p.T.Helper()
	return Decode[Job](p.Post(path, body).Expect(http.StatusAccepted))
}

// Job reads a job through the API.
func (p *Person) Job(id string) Job {
	p.T.Helper()
	return Decode[Job](p.Get("/api/v1/jobs/" + id).Expect(http.StatusOK))
}

// Await waits until a job has ended or waits for a person, and fails unless that is in the wanted state.
func (p *Person) Await(id, want string) (j Job) {
	p.T.Helper()
	expect.Eventually(p.T, "job "+id+" to be "+want, func() bool {
		j = p.Job(id)
		return !slices.Contains([]string{"queued", "running"}, j.State)
	})
	if j.State != want {
		p.T.Fatalf("the job is %s, want %s: %+v", j.State, want, j)
	}
	return j
}

// Reach waits until a job is in a state, through any others.
func (p *Person) Reach(id, want string) (j Job) {
	p.T.Helper()
	expect.Eventually(p.T, "job "+id+" to be "+want, func() bool {
		j = p.Job(id)
		return j.State == want
	})
	return j
}

// Run submits a job and waits for it to succeed.
func (p *Person) Run(path, body string) Job {
	p.T.Helper()
	return p.Await(p.Submit(path, body).ID, "succeeded")
}

// AwaitStep waits until a job's step is in a state.
func (p *Person) AwaitStep(id string, i int, state string) {
	p.T.Helper()
	expect.Eventually(p.T, "a step to be "+state, func() bool { return p.Job(id).Steps[i].State == state })
}

// Decide sends a decision about a job, such as "cancel" or "retry".
func (p *Person) Decide(id, decision string) {
	p.T.Helper()
	p.Post("/api/v1/jobs/"+id+"/"+decision, "").Expect(http.StatusAccepted)
}

// Children lists the jobs that a bulk job is made of.
func (p *Person) Children(parent string) []Job {
	p.T.Helper()
	return Decode[List[Job]](p.Get("/api/v1/jobs?size=1000&parent=" + parent).Expect(http.StatusOK)).Items
}

// ChildStates lists the subject and state of each child, such as "web-01 succeeded".
func (p *Person) ChildStates(parent string) (states []string) {
	p.T.Helper()
	for _, child := range p.Children(parent) {
		states = append(states, child.Subject+" "+child.State)
	}
	return states
}

// BulkPreview gives what a dry run says will change, is already so, and may not be touched.
func (p *Person) BulkPreview(path, body string) (changes, already, refused string) {
	p.T.Helper()
	type entry struct{ Name, Effect string }
	preview := Decode[struct{ Changes, Already, Refused []entry }](p.Post(path+"?dry_run=true", body).
		Expect(http.StatusOK))
	return fmt.Sprint(preview.Changes), fmt.Sprint(preview.Already), fmt.Sprint(preview.Refused)
}

// AwaitPast waits until a job is no longer scheduled, and then as [Person.Await] does.
func (p *Person) AwaitPast(id, want string) Job {
	p.T.Helper()
	expect.Eventually(p.T, "the job's time", func() bool { return p.Job(id).State != "scheduled" })
	return p.Await(id, want)
}

// Settled waits until a job has ended or waits for a person.
func (p *Person) Settled(id string) (j Job) {
	p.T.Helper()
	expect.Eventually(p.T, "job "+id+" to end",
		func() bool { j = p.Job(id); return j.State != "queued" && j.State != "running" })
	return j
}

// Forbidden fails unless a request is refused for lack of a right, before any job is made.
func (p *Person) Forbidden(path, body string) {
	p.T.Helper()
	refusal := Decode[Problem](p.Post(path, body).Expect(http.StatusForbidden))
	expect.Contains(p.T, "the refusal of "+path, refusal.Detail, "right")
}
