package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"decort-console/e2e/expect"
	"decort-console/e2e/harness"
	"decort-console/internal/sim"
)

func TestTheManualsScript(t *testing.T) {
	harness.Program(t, "curl")
	harness.Program(t, "jq")
	w := harness.NewWorld(t)
	manual, err := os.ReadFile("../docs/api.md")
	expect.NoError(t, err)
	scripts := regexp.MustCompile("(?s)```sh\n(#!/bin/sh\n.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(scripts) != 1 {
		t.Fatalf("the manual has %d scripts", len(scripts))
	}
	runAs := func(login string) (output string, succeeded bool) {
		id, secret := sim.AppKey(login)
		shell := exec.CommandContext(t.Context(), "sh", "-c", scripts[0][1])
		shell.Env = append(os.Environ(), "CONSOLE="+w.URL, "SSO="+w.Controller.URL, "APP_ID="+id, "APP_SECRET="+secret)
		printed, err := shell.CombinedOutput()
		return string(printed), err == nil
	}

	output, succeeded := runAs(sim.Reader)
	expect.Equal(t, "a reader's run succeeds", succeeded, false)
	expect.Contains(t, "its output", output, "forbidden: You may only read here")

	w.Sim.Inject(harness.Refusal("kvmx86/create"))
	output, succeeded = runAs(sim.Tenant)
	expect.Equal(t, "a run whose job fails succeeds", succeeded, false)
	expect.Contains(t, "its output", output, "failed: ")
	anna := w.As(sim.Tenant)
	anna.Decide(harness.Decode[harness.List[harness.Job]](anna.Get("/api/v1/jobs")).Items[0].ID, "retry")

	for range 2 {
		output, succeeded = runAs(sim.Tenant)
		expect.Equal(t, "it succeeds, with "+output, succeeded, true)
		expect.Equal(t, "the output", output, w.VM("app-01").NICs[0].IP.String()+"\n")
	}
	expect.Equal(t, "the VM", w.SizeOf("app-01")+" "+w.VM("app-01").Tags["role"], "2 4096 app")
	expect.Equal(t, "writes", w.Writes(), []string{"kvmx86/create", "compute/start", "compute/tagAdd"})
}
