// Package expect has the assertions of the end-to-end tests.
// The argument "what" names the thing in a failure's message.
package expect

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// NoError stops the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test with a diff if got differs from want. Empty and nil slices and maps are equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Contains fails the test for each part that got does not have.
func Contains(t testing.TB, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, got)
		}
	}
}

// Lacks fails the test for each part that got has.
func Lacks(t testing.TB, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(got, part); at >= 0 {
			t.Errorf("%s has %q:\n%.600s", what, part, got[max(at-200, 0):])
		}
	}
}

// Eventually waits until holds is true, and stops the test if that takes longer than [Patience].
func Eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

// Patience bounds every wait. Tests wait for conditions, so it is reached only by one that fails.
const Patience = 60 * time.Second
