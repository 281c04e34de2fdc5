package trial

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"decort-console/internal/decort"
)

// Result is how a step came out.
type Result string

// The results.
const (
	Done        Result = "done"
	Skipped     Result = "skipped"
	Failed      Result = "failed"
	Unknown     Result = "unknown"
	Interrupted Result = "interrupted"
)

// Verdict is what a trial found of a guess.
type Verdict string

// The verdicts. A guess stays NotMet unless the trial has seen the answer.
const (
	Holds   Verdict = "holds"
	Differs Verdict = "differs"
	NotMet  Verdict = "not met"
)

// A Report holds no secret. Its JSON also has no address, and no name but those of the trial's own objects.
type Report struct {
	Name        string         `json:"name"`
	APIVersion  decort.Version `json:"api_version"`
	Interrupted bool           `json:"interrupted,omitempty"`
	Steps       []StepResult   `json:"steps"`
	Guesses     []Judgement    `json:"guesses"`
	Left        []Leftover     `json:"left"`
}

// A Note says what was seen.
type Note struct {
	Finding string `json:"finding,omitempty"`
	// Words are the controller's or the console's. They may name things, so they stay out of the JSON.
	Words string `json:"-"`
}

// A StepResult is one step of the trial.
type StepResult struct {
	Name   string `json:"name"`
	Result Result `json:"result"`
	Note
}

// A Judgement is a guess with its verdict.
type Judgement struct {
	*Guess
	Verdict Verdict `json:"verdict"`
	Note
}

// A Leftover is something that the trial made, or may have made, and has not seen gone.
type Leftover struct {
	What string    `json:"what"`
	Name string    `json:"name"`
	ID   decort.ID `json:"id,omitempty"`
	Note
}

func newReport(name string, version decort.Version) Report {
	r := Report{Name: name, APIVersion: version, Left: []Leftover{}}
	for _, g := range guesses {
		unmet := Judgement{Guess: g, Verdict: NotMet, Note: Note{Finding: "it did not come up"}}
		if g.Method == "" {
			unmet.Finding = "no trial tries this"
		}
		r.Guesses = append(r.Guesses, unmet)
	}
	return r
}

func noteOf(p *problem) Note { return Note{Finding: p.finding, Words: p.words} }

func (r *Report) judgement(g *Guess) *Judgement {
	return &r.Guesses[slices.IndexFunc(r.Guesses, func(j Judgement) bool { return j.Guess == g })]
}

// judge records what was seen of a guess. The finding must name nothing.
func (r *Report) judge(g *Guess, holds bool, finding string, args ...any) *Judgement {
	j := r.judgement(g)
	j.Verdict, j.Finding = Differs, fmt.Sprintf(finding, args...)
	if holds {
		j.Verdict = Holds
	}
	return j
}

// addStep also says why the step's guesses were not met, if it fell short.
func (r *Report) addStep(s step, err error) Result {
	if err == nil {
		r.Steps = append(r.Steps, StepResult{Name: s.name, Result: Done})
		return Done
	}
	p := asProblem(err)
	r.Steps = append(r.Steps, StepResult{Name: s.name, Result: p.result, Note: noteOf(p)})
	why := "its step did not finish"
	if p.result == Skipped {
		why = p.finding
	}
	for _, g := range s.meets {
		if j := r.judgement(g); j.Verdict == NotMet {
			j.Finding = why
		}
	}
	return p.result
}

func (r *Report) addLeft(o *object, err error) {
	r.Left = append(r.Left, Leftover{What: o.noun, Name: o.name, ID: o.id, Note: noteOf(asProblem(err))})
}

// Err is nil if the trial ran to its end with no failure, and left nothing. A guess that differs is no failure.
func (r Report) Err() error {
	var faults []string
	if r.Interrupted {
		faults = append(faults, "was interrupted")
	}
	if slices.ContainsFunc(r.Steps, func(s StepResult) bool { return s.Result == Failed || s.Result == Unknown }) {
		faults = append(faults, "has a step that did not succeed")
	}
	if len(r.Left) > 0 {
		faults = append(faults, "may have left what its report lists")
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New("the trial " + strings.Join(faults, ", and "))
}

// text quotes the words, which keeps control characters from the terminal.
func (n Note) text() string {
	if n.Words == "" {
		return n.Finding
	}
	return n.Finding + ": " + strconv.Quote(n.Words)
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	// Flush reports any error
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	line("\nSteps of %s, on API %s:", r.Name, r.APIVersion)
	for _, s := range r.Steps {
		line("%s\t%s\t%s", s.Result, s.Name, s.text())
	}
	count := map[Verdict]int{}
	for _, page := range []string{platformPage, simulatorPage} {
		line("\nGuesses of %s:", page)
		for _, j := range r.Guesses {
			if j.Page == page {
				count[j.Verdict]++
				line("%s\t%s\t%s (%s)", j.Verdict, j.Name, j.Claim, j.text())
			}
		}
	}
	line("\nHolding: %d. Differing: %d. Not met: %d.", count[Holds], count[Differs], count[NotMet])
	if len(r.Left) == 0 {
		line("Nothing that the trial made is left.")
		return table.Flush()
	}
	line("\nRemove these by hand, in this order:")
	for _, o := range r.Left {
		id := "no ID"
		if o.ID != 0 {
			id = "ID " + o.ID.String()
		}
		line("left\t%s\t%s\t%s\t%s", o.What, o.Name, id, o.text())
	}
	return table.Flush()
}
