package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"decort-console/e2e/expect"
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
	"display":    "i18n decort plan",
	"resource":   "i18n decort plan form display saved",
	"job":        "i18n decort plan",
	"store":      "i18n decort plan job migrations schedule history billing saved",
	"history":    "i18n decort plan",
	"billing":    "i18n decort history",
	"sheet":      "",
	"saved":      "",
	"terraform":  "decort",
	"collector":  "i18n decort plan display auth job store history catalog/kinds catalog/quota catalog/state",
	"schedule":   "i18n decort",
	"scheduler":  "i18n decort plan form resource auth job store submit schedule",
	"jobs":       "i18n decort plan job store",
	"submit":     "i18n decort plan form display resource job store saved",
	"notify":     "i18n form store",
	"openapi":    "i18n form",
	"views":      "i18n decort plan form display resource static schedule history billing openapi saved",
	"handlers": "i18n decort plan form display resource static auth job store jobs submit views notify " +
		"schedule scheduler history billing collector sheet openapi saved",
	"doctor":  "decort auth display resource",
	"trial":   "i18n decort auth plan resource job store jobs submit catalog/kinds",
	"metrics": "decort job store",
	"app":     "decort auth store jobs submit display resource catalog handlers metrics notify scheduler collector",

	"catalog": "decort display resource catalog/compute catalog/storage catalog/network catalog/balancer catalog/k8s " +
		"catalog/service catalog/tenancy catalog/platform catalog/overview catalog/kinds catalog/relation",

	// What the catalog's domains are built from. None of it knows a domain.
	"catalog/survey": "i18n decort plan resource",
	"catalog/state":  "i18n decort display resource",
	"catalog/kinds":  "i18n decort plan form display resource catalog/state",
	"catalog/show":   "i18n decort plan form display resource catalog/state catalog/kinds",
	"catalog/fields": "i18n decort plan form display resource catalog/state catalog/kinds",
	"catalog/quota":  "i18n decort plan form display resource",
	"catalog/actions": "i18n decort plan display resource catalog/state catalog/kinds catalog/fields catalog/quota " +
		"catalog/relation",
	"catalog/relation": "i18n decort plan display resource catalog/state catalog/kinds catalog/show catalog/vmstep " +
		"catalog/survey",
	"catalog/access": "i18n decort plan form display resource catalog/state catalog/kinds catalog/survey",
	"catalog/export": "i18n decort display resource terraform catalog/state catalog/kinds catalog/survey",
	"catalog/vmstep": "i18n decort plan form display resource catalog/state",

	// The domains. Each may import only the other domains that are named here.
	"catalog/storage":  belowDomains,
	"catalog/network":  belowDomains,
	"catalog/balancer": belowDomains,
	"catalog/compute":  belowDomains + " catalog/storage catalog/network saved",
	"catalog/tenancy":  belowDomains + " catalog/storage catalog/network catalog/groupcopy",
	"catalog/k8s":      belowDomains + " catalog/compute",
	"catalog/service":  belowDomains + " catalog/compute",
	"catalog/platform": belowDomains + " catalog/compute",
	"catalog/overview": belowDomains + " catalog/network",

	"catalog/groupcopy": belowDomains + " catalog/storage catalog/network catalog/balancer catalog/compute catalog/k8s",
}

// belowDomains is what every domain of the catalog may import.
const belowDomains = "i18n decort plan form display resource catalog/state catalog/kinds catalog/show catalog/fields " +
	"catalog/quota catalog/actions catalog/access catalog/vmstep catalog/relation catalog/survey catalog/export"

// ownName is a package's name in mayImport, which is its path in the module without "internal/".
func ownName(path string) (name string, ours bool) {
	name, ours = strings.CutPrefix(path, "decort-console/")
	return strings.TrimPrefix(name, "internal/"), ours
}

func TestPackagesKeepToTheirImportDirections(t *testing.T) {
	t.Parallel()
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		"../internal/...", "../static", "../migrations").Output()
	expect.NoError(t, err)
	for line := range strings.Lines(string(listing)) {
		importer, imports, _ := strings.Cut(line, " ")
		name, _ := ownName(importer)
		allowed, known := mayImport[name]
		if !known {
			t.Errorf("package %s has no rule", name)
		}
		for path := range strings.FieldsSeq(imports) {
			if own, ours := ownName(path); ours && !slices.Contains(strings.Fields(allowed), own) {
				t.Errorf("%s imports %s", name, own)
			}
		}
	}
}
