package trial

import (
	"context"
	"fmt"

	"decort-console/internal/decort"
)

// The sizes of what a trial makes. Memory is in MB.
const (
	smallCPU, smallRAM = 1, 1024
	largeCPU, largeRAM = 2, 2048
	dataDiskGB         = 10
	// A cluster has the form's own sizes: one master and one worker.
	clusterCPU, clusterRAM = 3, 3072
)

// peak is the most that the trial holds at one time. Its VM is gone before its cluster is made.
func (t *Trial) peak() decort.Usage {
	peak := decort.Usage{CPU: largeCPU, RAM: largeRAM, DiskMax: float64(t.image.SizeGB + dataDiskGB)}
	if t.config.Cluster {
		peak.CPU, peak.RAM = clusterCPU, clusterRAM
	}
	return peak
}

// checkRoom leaves to the controller a quota that the user may not read. With no public address to spare, only the
// steps that need one fail.
func (t *Trial) checkRoom(ctx context.Context) error {
	err := fits(ctx, t, t.account.ID, (*decort.Client).Account, (*decort.Client).AccountConsumption)
	if err != nil || t.ownsGroup() {
		return err
	}
	return fits(ctx, t, t.host.ID, (*decort.Client).Group, (*decort.Client).GroupConsumption)
}

func fits[T decort.Holder](
	ctx context.Context, t *Trial, id decort.ID, get decort.Getter[T], use decort.Getter[decort.Consumption],
) error {
	holder, err := get(t.client, ctx, id)
	limits := holder.Allowed().Limits
	if err != nil || limits == nil {
		return decort.UnlessHidden(err)
	}
	consumption, err := use(t.client, ctx, id)
	if err != nil {
		return decort.UnlessHidden(err)
	}
	held, peak := consumption.Held(), t.peak()
	for _, quota := range []struct {
		unit                string
		limit, held, needed float64
	}{
		{"vCPUs", limits.CPU, held.CPU, peak.CPU},
		{"MB of memory", limits.RAM, held.RAM, peak.RAM},
		{"GB of disks", limits.Disk(), held.DiskMax, peak.DiskMax},
	} {
		if free := max(quota.limit-quota.held, 0); quota.limit >= 0 && free < quota.needed {
			return fmt.Errorf("the trial needs %.0f %s, and the quota of %q leaves %.0f", quota.needed, quota.unit,
				holder.Identity().Name, free)
		}
	}
	return nil
}
