package catalog

import (
	"decort-console/internal/resource"
)

var floatingIPKinds resource.Registry
