package views

import (
	"slices"
	"strings"

	"github.com/a-h/templ"

	"decort-console/internal/form"
)

// Faulty reports whether something is wrong with a parameter of the page.
func (e *Env) Faulty(name string) bool {
	return slices.ContainsFunc(e.FilterFaults, func(f form.Fault) bool { return f.Field == name })
}

// faultMarks tie a filter's field to what is wrong with it.
func (e *Env) faultMarks(name string) templ.Attributes {
	if !e.Faulty(name) {
		return nil
	}
	return templ.Attributes{"aria-invalid": "true", "aria-describedby": "filter-faults"}
}

// refusedParam is what was given for a parameter, if that is at fault.
func (e *Env) refusedParam(name string) string {
	if !e.Faulty(name) {
		return ""
	}
	return strings.TrimSpace(e.param(name))
}
