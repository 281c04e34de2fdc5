package compute

import (
	"decort-console/internal/catalog/access"
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

var (
	vmAccess        = access.Control[decort.VM]{Guard: decort.VMGuard}
	vmAccessTabs    = []resource.Tab[decort.VM]{vmAccess.Tab()}
	vmAccessActions = vmAccess.Actions()
)
