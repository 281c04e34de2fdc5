package catalog

import (
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

var (
	vmAccess        = access[decort.VM]{guard: decort.VMGuard}
	vmAccessTabs    = []resource.Tab[decort.VM]{vmAccess.tab()}
	vmAccessActions = vmAccess.actions()
)
