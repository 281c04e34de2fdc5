package job

import (
	"testing"
	"time"

	"decort-console/internal/plan"
)

func TestOnePersonSignedInTwoWaysIsNotTwo(t *testing.T) {
	for other, same := range map[string]bool{
		"anna@decs3o": true, "Anna@https://sso.example/realms/a": true, "anna@legacy": true, "anna@decs3o@legacy": true,
		"annabel@decs3o": false, "marat@legacy": false,
	} {
		if SamePerson("anna@decs3o", other) != same || SamePerson(other, "anna@decs3o") != same {
			t.Errorf("%s is the same person: want %t", other, same)
		}
	}
}

func TestARequestFromABackupStillNeedsItsApproval(t *testing.T) {
	guards := plan.Guards{Protections: []plan.Protection{{ID: 1, SecondPerson: true}}}
	p := plan.Plan{Steps: []plan.Step{{}}, Guards: guards}
	j := New(owner, plan.Request{}, p, p.Consent(nil))
	j.Propose(p, time.Hour)
	j.Accept("a", began)
	j.HoldRestored()
	if err := j.Decide(SendAgain, owner, Credential{}, began); err != nil || j.State != AwaitingApproval {
		t.Fatalf("it is %s, with the error %v", j.State, err)
	}
	if j.HoldsPlace() || j.Barred(guards.Protections).IsZero() {
		t.Error("it holds a place, or may run")
	}
}
