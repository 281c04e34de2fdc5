package balancer

import (
	"context"
	"net/url"
	"strconv"

	"decort-console/internal/decort"
	"decort-console/internal/resource"
)

// similarBalancer fills in createBalancerForm.
func similarBalancer(_ context.Context, _ *decort.Client, b decort.Balancer) resource.Prefill {
	p := resource.Prefill{GroupID: b.GroupID, Input: url.Values{"description": {b.Description},
		"highly_available": {strconv.FormatBool(b.HighlyAvailable)}, "sysctl": {formatSysctl(b.Sysctl)}}}
	resource.SetNumber(p.Input, "extnet", b.ExtnetID)
	resource.SetNumber(p.Input, "vins", b.VinsID)
	p.LeaveOut(len(b.Frontends)+len(b.Backends) > 0, "frontends and backends")
	return p
}
