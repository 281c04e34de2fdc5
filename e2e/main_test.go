package e2e

import (
	"flag"
	"testing"

	"decort-console/e2e/harness"
)

// TestMain runs nothing under -short.
func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() {
		return
	}
	harness.Main(m)
}
