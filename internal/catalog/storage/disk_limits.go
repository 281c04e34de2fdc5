package storage

import (
	"regexp"
	"strconv"
	"strings"

	"decort-console/internal/catalog/state"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

const bytesInMB = 1 << 20

// An ioLimit is one limit of a disk, and the higher one that it may reach in a burst.
type ioLimit struct {
	name          string
	label         i18n.Key
	burstLabel    i18n.Key
	steady, burst *int
}

// An ioKind is the limits on operations or on bytes. Its total excludes the other two.
type ioKind struct {
	total, read, write ioLimit
	parse              func(string) (int, error)
	format             func(int) string
	word               func(int) i18n.Message
	// unit is what a bare number counts, if not operations.
	unit string
}

func (k ioKind) limits() []ioLimit { return []ioLimit{k.total, k.read, k.write} }

func (k ioKind) show(n int) i18n.Message {
	if n == 0 {
		return i18n.M("No limit")
	}
	return k.word(n)
}

// ioKinds points into l.
func ioKinds(l *decort.IOLimits) []ioKind {
	return []ioKind{{
		total: ioLimit{"total_iops", "IOPS, total", "Burst IOPS, total", &l.TotalIOPS, &l.BurstTotalIOPS},
		read:  ioLimit{"read_iops", "IOPS, reading", "Burst IOPS, reading", &l.ReadIOPS, &l.BurstReadIOPS},
		write: ioLimit{"write_iops", "IOPS, writing", "Burst IOPS, writing", &l.WriteIOPS, &l.BurstWriteIOPS},
		parse: form.ParseInt, format: strconv.Itoa, word: func(n int) i18n.Message { return i18n.Raw(n) },
	}, {
		total: ioLimit{"total_speed", "Speed, total", "Burst speed, total", &l.TotalBytes, &l.BurstTotalBytes},
		read:  ioLimit{"read_speed", "Speed, reading", "Burst speed, reading", &l.ReadBytes, &l.BurstReadBytes},
		write: ioLimit{"write_speed", "Speed, writing", "Burst speed, writing", &l.WriteBytes, &l.BurstWriteBytes},
		unit:  "MB/s", parse: parseSpeed, format: formatSpeed, word: func(n int) i18n.Message {
			return i18n.M("%s/s", i18n.MB(float64(n)/bytesInMB))
		},
	}}
}

var inBits = regexp.MustCompile(`[KMG]b/s$|(?i:bit|бит)|[KkMmGg]bps$`)

// parseSpeed reads "200", "1 GB/s" or "500000 B/s" as bytes a second. A bare number counts MB.
func parseSpeed(text string) (int, error) {
	if inBits.MatchString(text) {
		return 0, i18n.M("That reads as bits a second. Give the speed in MB/s, which is 8 times fewer.")
	}
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(text), "/s"), "/с"))
	if number, ok := strings.CutSuffix(text, "b"); ok {
		if bytes, err := form.ParseInt(strings.TrimSpace(number)); err == nil {
			return bytes, nil
		}
	}
	if n, err := strconv.Atoi(text); err == nil && n >= bytesInMB { // no disk does a terabyte a second
		return 0, i18n.M("A bare number counts MB/s. For bytes, write %s.", text+" B/s")
	}
	mb, err := form.ParseMB(text)
	return mb * bytesInMB, err
}

// formatSpeed is exact, so that a limit set elsewhere is sent back as it was.
func formatSpeed(bytes int) string {
	if bytes%bytesInMB == 0 {
		return form.FormatMB(bytes/bytesInMB) + "/s"
	}
	return strconv.Itoa(bytes) + " B/s"
}

func (k ioKind) field(f *resource.Form, into *int, name string, label i18n.Key, current int) *form.Input[int] {
	parse := func(text string) (int, error) {
		if text == strconv.Itoa(current) { // as the record shows it, where a speed is in bytes
			return current, nil
		}
		return k.parse(text)
	}
	field := form.Declare(f.Form, into, name, label, form.TextBox, parse, k.format).Optional().
		Must(func(n int) bool { return n >= 0 }, "Use at least %s.", 0)
	field.Unit(k.unit)
	if current != 0 {
		field.Default(current)
	}
	return field
}

const totalOrParts i18n.Key = "Limit either the total, or reading and writing. Empty the total to use this."

// limitFields declares the steady limits, and leaves the rarer ones of into as they are now.
func limitFields(f *resource.Form, into *decort.IOLimits, now decort.IOLimits) {
	*into = now
	hints := []i18n.Key{"Operations a second. Empty means no limit.", "Such as 200 MB/s. Empty means no limit."}
	for i, k := range ioKinds(into) {
		k.field(f, k.total.steady, k.total.name, k.total.label, *k.total.steady).Hint(hints[i])
		for _, l := range []ioLimit{k.read, k.write} {
			k.field(f, l.steady, l.name, l.label, *l.steady).
				Must(func(n int) bool { return n == 0 || *k.total.steady == 0 }, totalOrParts)
		}
	}
}

// AllLimitFields adds the bursts, folded away.
func AllLimitFields(f *resource.Form, into *decort.IOLimits, now decort.IOLimits) {
	limitFields(f, into, now)
	f.Folded("Bursts")
	for _, k := range ioKinds(into) {
		for _, l := range k.limits() {
			k.field(f, l.burst, "burst_"+l.name, l.burstLabel, *l.burst).
				Must(func(n int) bool { return n == 0 || l == k.total || *k.total.burst == 0 }, totalOrParts).
				Must(func(n int) bool { return n == 0 || n >= *l.steady }, "A burst cannot be below the steady limit.")
		}
	}
	f.Int(&into.OperationBytes, "operation_bytes", "Bytes in one operation").Optional().Min(0).
		Default(now.OperationBytes).
		Hint("A larger request counts as several. With 0, each counts as one.")
}

// LimitSteps is empty if nothing changes.
func LimitSteps(id decort.ID, name string, was, to decort.IOLimits) []plan.Step {
	if was == to {
		return nil
	}
	step := plan.Do(i18n.M("Set the I/O limits of %s", name), decort.LimitDisk(id, to), decort.DiskLimited(id, to))
	after := ioKinds(&to)
	for i, k := range ioKinds(&was) {
		for j, old := range k.limits() {
			l := after[i].limits()[j]
			step = step.Change(l.label, k.show(*old.steady), k.show(*l.steady)).
				Change(l.burstLabel, k.show(*old.burst), k.show(*l.burst))
		}
	}
	return []plan.Step{step.Change("Bytes in one operation", i18n.Raw(was.OperationBytes), i18n.Raw(to.OperationBytes))}
}

var limitDisk = resource.Action[decort.Disk, decort.IOLimits]{
	Slug: "limit", Title: "Limit I/O", Blocked: state.Unusable[decort.Disk],
	Form: func(f *resource.Form, d decort.Disk, to *decort.IOLimits) { AllLimitFields(f, to, d.Limits) },
	Plan: func(p *plan.Plan, d decort.Disk, to decort.IOLimits) error {
		p.Add(LimitSteps(d.ID, d.Name, d.Limits, to)...)
		return nil
	},
}

func limitsTable(d decort.Disk) *display.Table {
	table := display.NewTable("Its I/O is not limited.", "Limit on", "Steady", "In a burst")
	for _, k := range ioKinds(&d.Limits) {
		for _, l := range k.limits() {
			var burst display.Value
			if *l.burst != 0 {
				burst.Text = k.word(*l.burst)
			}
			if *l.steady != 0 || *l.burst != 0 {
				table.Add(display.Say(l.label), display.Value{Text: k.show(*l.steady)}, burst)
			}
		}
	}
	return table
}
