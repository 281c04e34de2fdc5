package catalog

import (
	"decort-console/internal/resource"
)

var stackKinds resource.Registry
