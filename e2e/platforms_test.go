package e2e

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"decort-console/e2e/expect"
)

// TestTheProgramTypeChecksForMacOSAndWindows takes seconds, where building for them takes minutes.
func TestTheProgramTypeChecksForMacOSAndWindows(t *testing.T) {
	t.Parallel()
	for system, arch := range map[string]string{"darwin": "arm64", "windows": "amd64"} {
		program, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax &^ packages.NeedTypesInfo,
			Env: append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)}, "decort-console/cmd/web")
		expect.NoError(t, err)
		for one := range packages.Postorder(program) {
			expect.Equal(t, one.PkgPath+" for "+system, one.Errors, nil)
		}
	}
}
