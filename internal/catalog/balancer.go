package catalog

import (
	"decort-console/internal/resource"
)

var balancerKinds resource.Registry
