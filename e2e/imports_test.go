package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// mayImport is which of our packages each may import. The simulator's is empty so that it can disagree with the client.
var mayImport = map[string]string{
	"sim":        "",
	"decort":     "",
	"i18n":       "",
	"static":     "",
	"migrations": "",
	"auth":       "decort",
	"form":       "i18n",
	"plan":       "i18n decort",
	"resource":   "i18n decort plan form",
	"catalog":    "i18n decort plan form resource",
	"job":        "i18n decort plan",
	"store":      "i18n decort plan job migrations",
	"jobs":       "i18n decort plan job store",
	"submit":     "i18n decort plan form resource job store",
	"views":      "i18n decort plan form resource static",
	"handlers":   "i18n decort plan form resource static auth job store jobs submit views",
	"doctor":     "decort auth resource",
	"metrics":    "decort job store",
	"app":        "decort auth store jobs submit resource catalog handlers metrics",
}

func TestPackagesKeepToTheirImportDirections(t *testing.T) {
	t.Parallel()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.Name}} {{join .Imports " "}}`, "../internal/...", "../static", "../migrations").Output()
	must(t, err)
	for line := range strings.Lines(string(listing)) {
		name, imports, _ := strings.Cut(line, " ")
		allowed, known := mayImport[name]
		if !known {
			t.Errorf("package %s has no rule", name)
		}
		for path := range strings.FieldsSeq(imports) {
			if own, ours := strings.CutPrefix(path, "decort-console/"); ours && !slices.Contains(strings.Fields(allowed), strings.TrimPrefix(own, "internal/")) {
				t.Errorf("%s imports %s", name, own)
			}
		}
	}
}
