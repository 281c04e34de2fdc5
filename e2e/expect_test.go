package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, got)
		}
	}
}

func lacks(t testing.TB, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(got, part); at >= 0 {
			t.Errorf("%s has %q:\n%.600s", what, part, got[max(at-200, 0):])
		}
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}

// program finds one of several programs on the PATH, or skips the test.
func program(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	skipFor(t, names[0])
	return ""
}

// skipFor skips a test and lists it for "make test" to show, or fails it if CONSOLE_TEST_STRICT is set.
func skipFor(t *testing.T, missing string) {
	t.Helper()
	reason := fmt.Sprintf("%s needs %s, which is not installed", t.Name(), missing)
	if os.Getenv("CONSOLE_TEST_STRICT") != "" {
		t.Fatal(reason)
	}
	if list, err := os.OpenFile(os.Getenv("CONSOLE_TEST_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(list, reason)
		must(t, list.Close())
	}
	t.Skip(reason)
}
