package harness

import (
	"fmt"
	"os"
	"os/exec"
	"testing"

	"decort-console/e2e/expect"
)

// Program finds one of several programs on the PATH, or skips the test.
func Program(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	SkipFor(t, names[0])
	return ""
}

// SkipFor skips a test and lists it for "make test" to show, or fails it if CONSOLE_TEST_STRICT is set.
func SkipFor(t *testing.T, missing string) {
	t.Helper()
	reason := fmt.Sprintf("%s needs %s, which is not installed", t.Name(), missing)
	if os.Getenv("CONSOLE_TEST_STRICT") != "" {
		t.Fatal(reason)
	}
	if list, err := os.OpenFile(os.Getenv("CONSOLE_TEST_SKIPS"), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		fmt.Fprintln(list, reason)
		expect.NoError(t, list.Close())
	}
	t.Skip(reason)
}
