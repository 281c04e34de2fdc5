package job

import "decort-console/internal/i18n"

// Jobs of earlier releases hold these messages, which nothing writes now. Naming them keeps their translations.
var _ = []i18n.Key{
	"The resource has changed, and the job would now need a step that you did not confirm: %s. Nothing was sent.",
}
