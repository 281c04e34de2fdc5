package doctor

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"decort-console/internal/auth"
	"decort-console/internal/decort"
)

// Result is how a check came out. Only Failed is a failure: the console shows what is missing or forbidden as such.
type Result string

// The results.
const (
	Fine      Result = "fine"
	Warning   Result = "warning"
	Skipped   Result = "skipped"
	Missing   Result = "missing"
	Forbidden Result = "forbidden"
	Failed    Result = "failed"
)

// A Report's JSON has shapes and no values, names or addresses, so it is safe to attach to a bug report.
type Report struct {
	Failures   int            `json:"failures"`
	APIVersion decort.Version `json:"suggested_api_version,omitempty"`
	Checks     []Check        `json:"checks"`
	// SignIn is nil if the checks did not get that far.
	SignIn *SignIn `json:"-"`
}

// A Check is one thing that was tried.
type Check struct {
	Name    string  `json:"name"`
	Result  Result  `json:"result"`
	Finding string  `json:"finding,omitempty"`
	Replies []Reply `json:"replies,omitempty"`
	// Words are the controller's or the network's. They may name things, so they stay out of the JSON.
	Words string `json:"-"`
}

// A Reply is the shape of one answer.
type Reply struct {
	Endpoint string            `json:"endpoint"`
	Absent   []string          `json:"absent,omitempty"`
	Shape    map[string]string `json:"shape"`
}

// add reports whether later checks can go on.
func (r *Report) add(check Check) bool {
	r.Checks = append(r.Checks, check)
	if check.Result == Failed {
		r.Failures++
	}
	return check.Result != Failed
}

func (r *Report) check(name, ifFine string, err error) bool { return r.add(outcome(name, ifFine, err)) }

func outcome(name, ifFine string, err error) Check {
	if err == nil {
		return Check{Name: name, Result: Fine, Finding: ifFine}
	}
	check := Check{Name: name, Result: Failed, Finding: "an unexpected error", Words: err.Error()}
	if failure, ok := errors.AsType[*decort.Error](err); ok {
		check.Finding, check.Words = failure.Path+": "+failure.Kind.Error(), failure.Words
		if failure.Status != 0 {
			check.Finding += " (HTTP " + strconv.Itoa(failure.Status) + ")"
		}
		return check
	}
	for _, known := range []error{decort.ErrUnauthorized, auth.ErrRejected, auth.ErrSSODown, auth.ErrUnknownUser,
		auth.ErrNoName, auth.ErrClientRejected} {
		if errors.Is(err, known) {
			check.Finding, check.Words = known.Error(),
				strings.TrimLeft(strings.TrimPrefix(err.Error(), known.Error()), ": ")
		}
	}
	return check
}

// Print writes the report for a person, a check a line.
func (r Report) Print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, check := range r.Checks {
		if check.Words != "" {
			check.Finding += ": " + strconv.Quote(check.Words) // which keeps control characters from the terminal
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", check.Result, check.Name, check.Finding) // Flush reports any error
	}
	return table.Flush()
}
