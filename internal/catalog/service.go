package catalog

import (
	"decort-console/internal/resource"
)

var serviceKinds resource.Registry
