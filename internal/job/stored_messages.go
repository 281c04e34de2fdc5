package job

import "decort-console/internal/i18n"

// Jobs of earlier releases hold these messages, which nothing writes now. Naming them keeps their translations.
var _ = []i18n.Key{
	"The resource has changed, and the job would now need a step that you did not confirm: %s. Nothing was sent.",
	"This needs %s more, and the network has only %s free.",
	"The template allows at most %s workers in a cluster, and its other groups have %s.",
	"This template allows at most %s.",
	"It still holds disks (%s) or images (%s). Move them, or decommission it first.",
	"It is not empty. %s.",
}
