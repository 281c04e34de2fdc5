package decort

import (
	"slices"
	"strings"
)

// One record serves a kind's list and get in both API groups, and no endpoint sends all of its fields.
// These are the ones that an endpoint is known to leave out, so that an Inspection does not miss them.
var notSentBy = map[string]string{
	"cloudapi/vins/get":    "externalIP",
	"cloudbroker/vins/get": "externalIP",

	"cloudbroker/pcidevice/list": "accountId",
	"cloudbroker/vgpu/list":      "name",
	"cloudbroker/tasks/get":      "id name",
	"cloudbroker/tasks/list":     "id name",
	"cloudbroker/user/get":       "name",
	"cloudbroker/user/list":      "name",
}

// sentSince42 are the fields that API 3.8.8 lacks.
const sentSince42 = "cpupin hpBacked autoStart"

func neverSent(endpoint, field string, v Version) bool {
	return slices.Contains(strings.Fields(notSentBy[endpoint]), field) ||
		v < V42 && slices.Contains(strings.Fields(sentSince42), field)
}
