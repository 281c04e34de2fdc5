package terraform

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

const (
	whatToExpect = `A plan should import every resource, and create, replace and destroy none.
It also sets, in place, what only the provider keeps.

An argument under ignore_changes is one that an import does not read back as it is
written here. Without that, the first apply would set it again, or remove what it read.`

	networkWarning = `WARNING: provider 3.6.0 disables a private network as it imports it, even in a plan,
and later releases may too. Until an apply has succeeded, run "tofu plan -out=import.plan"
as a user who may only read, and "tofu apply import.plan" as one who may write.`

	neverExported = `Never exported: passwords, keys, cloud-init, data, snapshots, PCI devices, reserved
addresses, rights on VMs, and a group's disks that no VM holds.`
)

// preamble is the opening comment and the settings. It comes after the resources, as it tells what they left out.
func (f *file) preamble(e Export) []byte {
	var paragraphs []string
	if len(e.Unread) > 0 {
		paragraphs = append(paragraphs, list("INCOMPLETE: some or all of these could not be read, and are missing:",
			e.Unread))
	}
	paragraphs = append(paragraphs, fmt.Sprintf("%q, exported from DECORT with API %s.", e.Subject, e.Platform))
	if len(e.Networks) > 0 {
		paragraphs = append(paragraphs, networkWarning)
	}
	paragraphs = append(paragraphs, whatToExpect)
	if len(f.leftOut) > 0 {
		paragraphs = append(paragraphs, list("Not exported:", f.leftOut))
	}
	paragraphs = append(paragraphs, neverExported)

	top := hclwrite.NewEmptyFile()
	top.Body().AppendUnstructuredTokens(comment(strings.Join(paragraphs, "\n\n")))
	top.Body().AppendNewline()
	f.settings(top.Body())
	return top.Bytes()
}

func list(heading string, items []string) string {
	return heading + "\n  - " + strings.Join(items, "\n  - ")
}
