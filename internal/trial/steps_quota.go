package trial

import (
	"cmp"
	"context"
	"strconv"

	"decort-console/internal/decort"
)

const (
	// moreRAM is what a probe of a limit asks for, in MB.
	moreRAM = 256
	// spareLimit is a limit on vCPUs that the trial never reaches.
	spareLimit = 8
)

var errNotOwnGroup = skip("the group is not the trial's own")

// useShows waits for the group's use to meet a condition, and returns it as it was last read.
func (t *Trial) useShows(
	ctx context.Context, condition func(decort.Consumption) bool,
) (use decort.Consumption, shown bool, err error) {
	shown, err = t.shows(ctx, func() (_ bool, err error) {
		use, err = t.client.GroupConsumption(ctx, t.group.id)
		return condition(use), err
	})
	return use, shown, err
}

// readUse needs a group with nothing else in it, as other people's changes would show in the figures.
func (t *Trial) readUse(ctx context.Context) error {
	if !t.ownsGroup() {
		return errNotOwnGroup
	}
	vm, err := t.vmThatIs(ctx, decort.Stopped)
	if err != nil {
		return err
	}
	use, shown, err := t.useShows(ctx, func(use decort.Consumption) bool {
		return use.Reserved.RAM == float64(vm.RAM) && use.Consumed.RAM == 0
	})
	if err != nil {
		return err
	}
	t.report.judge(stoppedUse, shown, "with a stopped VM of %d MB, %.0f are reserved and %.0f consumed", vm.RAM,
		use.Reserved.RAM, use.Consumed.RAM)
	use, shown, err = t.useShows(ctx, func(use decort.Consumption) bool {
		return use.Held().DiskMax == float64(vm.AllDisksGB())
	})
	if err != nil {
		return err
	}
	t.report.judge(diskUse, shown, "disks of %d GB count as %g", vm.AllDisksGB(), use.Held().DiskMax)
	return nil
}

func (t *Trial) readDeletedUse(ctx context.Context) error {
	if !t.ownsGroup() {
		return nil
	}
	use, shown, err := t.useShows(ctx, func(use decort.Consumption) bool { return use.Held().RAM == 0 })
	if err == nil {
		t.report.judge(deletedUse, shown, "with its VM in the recycle bin, the group holds %.0f MB", use.Held().RAM)
	}
	return err
}

// probeLimits works on the stopped VM, so that no refusal can be for its running. It lifts the limits again.
func (t *Trial) probeLimits(ctx context.Context) error {
	if !t.ownsGroup() {
		return errNotOwnGroup
	}
	var err error
	for _, probe := range []func(context.Context) error{t.probeLimitsKept, t.probeQuotaCount, t.probeZeroLimit} {
		if err = probe(ctx); err != nil {
			break
		}
	}
	if t.stopped() || err != nil && asProblem(err).result == Unknown {
		return err
	}
	return cmp.Or(err, t.liftLimits(ctx))
}

func (t *Trial) liftLimits(ctx context.Context) error {
	group, err := t.client.Group(ctx, t.group.id)
	if err != nil || group.Limits == nil || group.Limits.CPU < 0 && group.Limits.RAM < 0 {
		return err
	}
	return t.act(ctx, t.group, "quota", "cpu", "unlimited", "ram", "unlimited")
}

func (t *Trial) probeLimitsKept(ctx context.Context) error {
	if err := t.act(ctx, t.group, "quota", "cpu", strconv.Itoa(spareLimit)); err != nil {
		return err
	}
	group, err := t.client.Group(ctx, t.group.id)
	if err != nil {
		return err
	}
	settings := group.Settings()
	settings.Description += "."
	if err := t.mustSend(ctx, decort.UpdateGroup(group, settings), decort.GroupSet(group.ID, settings)); err != nil {
		return err
	}
	kept, err := t.client.Holds(ctx, *group.Meets(decort.Terms{Quotas: &decort.Quotas{CPU: new(spareLimit)}}), nil)
	switch {
	case err != nil:
		return err
	case kept:
		t.report.judge(limitsKept, true, "the limit on vCPUs outlived a new description")
	default:
		t.report.judge(limitsKept, false, "a new description changed the limit on vCPUs")
	}
	return nil
}

// growUnder asks for more memory under a limit on the group's.
func (t *Trial) growUnder(ctx context.Context, limit int) (answer, error) {
	vm, err := t.vmThatIs(ctx, decort.Stopped)
	if err != nil {
		return answer{}, err
	}
	if err := t.act(ctx, t.group, "quota", "ram", strconv.Itoa(limit)); err != nil {
		return answer{}, err
	}
	return t.probeMemory(ctx, vm, vm.RAM+moreRAM)
}

// probeQuotaCount tries both sides of the limit that the console works out, as a refusal alone may have another cause.
func (t *Trial) probeQuotaCount(ctx context.Context) error {
	use, err := t.client.GroupConsumption(ctx, t.group.id)
	if err != nil {
		return err
	}
	enough := int(use.Held().RAM) + moreRAM
	over, err := t.growUnder(ctx, enough-moreRAM/2)
	if err != nil {
		return err
	}
	if !over.refused() {
		t.report.judge(quotaCount, false, "the controller accepted more memory than the console finds room for")
		return nil
	}
	within, err := t.growUnder(ctx, enough)
	switch {
	case err != nil:
		return err
	case within.refused():
		t.report.judge(quotaCount, false, "the controller refused memory that the console finds room for").Words =
			decort.Words(within.refusal)
	default:
		t.report.judge(quotaCount, true, "the controller accepted what just fits, and refused what does not")
	}
	return nil
}

func (t *Trial) probeZeroLimit(ctx context.Context) error {
	a, err := t.growUnder(ctx, 0)
	if err == nil {
		t.report.judgeAnswer(zeroLimit, a.refused(), a)
	}
	return err
}
