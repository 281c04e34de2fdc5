package catalog

import (
	"decort-console/internal/resource"
)

var diskKinds resource.Registry
