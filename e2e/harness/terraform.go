package harness

import (
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"decort-console/e2e/expect"
)

// A TerraformFile is an export as the HCL parser reads it.
type TerraformFile struct {
	Source string
	// Comment is the one that opens it.
	Comment string
	// Resources and ImportIDs are by address, such as decort_kvmvm.web_01.
	Resources map[string]Arguments
	ImportIDs map[string]string
}

// Arguments has the values of each name, with "network.net_id" for one in nested blocks.
// A text is what it evaluates to, and anything else is its source.
type Arguments map[string][]string

// Addresses lists the resources of one type, or of all.
func (f TerraformFile) Addresses(prefix string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.Resources)),
		func(address string) bool { return !strings.HasPrefix(address, prefix) })
}

// Terraform exports a resource such as "vms/web-01". It fails unless the file parses and has no secret, each resource
// has a valid address of its own and one import, and each reference leads to something in the file.
func (s Session) Terraform(named string) TerraformFile {
	t := s.World.T
	t.Helper()
	source := s.Get("/api/v1" + s.Path(named) + "/terraform").Expect(http.StatusOK).Body
	expect.Lacks(t, named, source, SecretMark)
	parsed, problems := hclsyntax.ParseConfig([]byte(source), named, hcl.InitialPos)
	if problems.HasErrors() {
		t.Fatalf("%v:\n%s", problems, source)
	}
	f := TerraformFile{Source: source, Resources: map[string]Arguments{}, ImportIDs: map[string]string{}}
	f.Comment, _, _ = strings.Cut(source, "\n\n")
	declared := map[string]bool{}
	var references, imported []string
	for _, block := range parsed.Body.(*hclsyntax.Body).Blocks {
		arguments := Arguments{}
		references = append(references, arguments.read(block.Body, "", source)...)
		switch block.Type {
		case "resource":
			address := strings.Join(block.Labels, ".")
			expect.Equal(t, address+" is valid and new",
				hclsyntax.ValidIdentifier(block.Labels[1]) && !declared[address], true)
			f.Resources[address], declared[address] = arguments, true
		case "import":
			f.ImportIDs[arguments["to"][0]] = arguments["id"][0]
			imported = append(imported, arguments["to"][0])
		case "variable":
			declared["var."+block.Labels[0]] = true
		}
	}
	expect.Equal(t, "what is imported", slices.Sorted(slices.Values(imported)), f.Addresses(""))
	for _, address := range references {
		expect.Equal(t, address+" is declared", declared[address], true)
	}
	return f
}

// read returns the addresses that the body refers to.
func (a Arguments) read(body *hclsyntax.Body, prefix, source string) (references []string) {
	for name, attribute := range body.Attributes {
		text := string(attribute.Expr.Range().SliceBytes([]byte(source)))
		if value, problems := attribute.Expr.Value(nil); !problems.HasErrors() && value.Type() == cty.String {
			text = value.AsString()
		}
		a[prefix+name] = append(a[prefix+name], text)
		for _, path := range attribute.Expr.Variables() {
			if len(path) > 1 {
				references = append(references, string(path[:2].SourceRange().SliceBytes([]byte(source))))
			}
		}
	}
	for _, block := range body.Blocks {
		references = append(references, a.read(block.Body, prefix+block.Type+".", source)...)
	}
	return references
}
