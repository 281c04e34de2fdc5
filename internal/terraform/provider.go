package terraform

import (
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"decort-console/internal/decort"
)

// A provider is the releases of the provider that go with one version of the platform.
type provider struct {
	versions string
	// storagePolicies is set if VMs and disks take a policy, in place of a driver, a grid and a type.
	storagePolicies bool
	// workerGroups is set if the import ID of a group of workers is known. Its halves changed places between
	// releases 4.2 and 4.7.
	workerGroups bool
}

func providerFor(platform decort.Version) provider {
	switch platform {
	case decort.V388:
		return provider{versions: ">= 4.0.0, < 4.5.0"}
	case decort.V46:
		return provider{versions: "~> 4.12.0", storagePolicies: true, workerGroups: true}
	}
	return provider{versions: "~> 4.8.0", workerGroups: true}
}

const policyVariable = "storage_policy_id"

// settings writes all that comes before the resources. The addresses are variables, as those by which the console
// reaches the platform may be of no use to its users, and not for them to know.
func (f *file) settings(top *hclwrite.Body) {
	terraform := body{top.AppendNewBlock("terraform", nil).Body()}
	terraform.text("required_version", ">= 1.5.0") // for import blocks
	terraform.block("required_providers").SetAttributeValue("decort", cty.ObjectVal(map[string]cty.Value{
		"source": cty.StringVal("basis/decort/decort"), "version": cty.StringVal(f.provider.versions)}))

	declareVariable(top, "controller_url", "string", "The address of the DECORT controller")
	declareVariable(top, "oauth2_url", "string", "The address of its SSO")
	declareVariable(top, "authenticator", "string", "decs3o, bvs, jwt or legacy").text("default", "decs3o")
	if f.needsPolicy {
		declareVariable(top, policyVariable, "number",
			"The storage policy for a VM or disk that is made anew. Those that are imported keep their own.")
	}

	top.AppendNewline()
	top.AppendUnstructuredTokens(comment("It reads its secrets from DECORT_ variables of the environment."))
	decort := body{top.AppendNewBlock("provider", []string{"decort"}).Body()}
	for _, name := range []string{"authenticator", "controller_url", "oauth2_url"} {
		decort.reference(name, "var", name)
	}
}

func declareVariable(top *hclwrite.Body, name, valueType, description string) body {
	top.AppendNewline()
	variable := body{top.AppendNewBlock("variable", []string{name}).Body()}
	variable.text("description", description)
	variable.reference("type", valueType)
	return variable
}

// storagePolicy takes the policy from a variable, as no known reply tells that of an existing disk.
func (f *file) storagePolicy(r *resource) {
	f.needsPolicy = true
	r.reference(policyVariable, "var", policyVariable)
	r.ignore(policyVariable)
}
