package catalog

import (
	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

var (
	vmAccessTabs    []resource.Tab[decort.VM]
	vmAccessActions []resource.Operation[decort.VM]
)
