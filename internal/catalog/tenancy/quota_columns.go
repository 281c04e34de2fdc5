package tenancy

import (
	"math"

	"decort-console/internal/catalog/quota"
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

// A page shows use and limit together, as a gauge. A file has them apart, as numbers.

// listedQuota gives nil for what the list could not tell.
func listedQuota(holder decort.Holder) (*decort.Limits, *decort.Usage) {
	switch h := holder.(type) {
	case decort.Account:
		return h.KnownLimits, h.Use
	case decort.Group:
		return h.Limits, h.Use
	}
	return nil, nil
}

func limitColumn[T decort.Holder](
	key string, title i18n.Key, m quota.Measure, modes resource.Modes,
) resource.Column[T] {
	return resource.Column[T]{Key: key, Title: title, Modes: modes, Numeric: true, Only: display.InFiles,
		Value: func(holder T) display.Value { return limitValue(m, limitOf(m, holder.Allowed().Limits)) }}
}

func useColumn(key string, m quota.Measure) resource.Column[decort.Account] {
	return resource.Column[decort.Account]{Key: key, Title: m.Label, Numeric: true, Only: display.InFiles,
		Value: func(a decort.Account) display.Value {
			if a.Use == nil {
				return display.Value{}
			}
			return m.Show(m.Of(*a.Use))
		}}
}

// gaugeColumn sorts by share. What has no limit, or is not known, comes below all that has.
func gaugeColumn[T decort.Holder](key string, m quota.Measure) resource.Column[T] {
	return resource.Column[T]{Key: key, Title: m.Label, Numeric: true, Gauge: true, Only: display.OnPages,
		Value: func(holder T) display.Value {
			limits, use := listedQuota(holder)
			switch {
			case holder.Identity().Status.Gone():
				return display.Value{}
			case use == nil:
				return display.Value{Text: i18n.M("use unknown"), Number: -3}
			}
			meter := quota.Quota{Limits: limits, Held: *use}.Meter(m, 0)
			used, limit := m.Show(meter.Used), limitValue(m, meter.Limit)
			switch {
			case limits == nil:
				return display.Value{Text: i18n.M("limit unknown"), Note: used.Message(), Number: -2}
			case meter.Limit < 0:
				return display.Value{Text: limit.Text, Note: used.Message(), Number: -1}
			case used.Unit == limit.Unit:
				used.Unit = ""
			}
			return shareValue(meter, i18n.M("%s / %s", used.Message(), limit.Message()))
		}}
}

// fullestColumn names the measure that is nearest its limit, which may be one that has no column.
func fullestColumn[T decort.Holder](modes resource.Modes, only display.Medium) resource.Column[T] {
	return resource.Column[T]{Key: "fullest", Title: "Fullest", Modes: modes, Numeric: true, Gauge: true, Only: only,
		Value: func(holder T) display.Value {
			limits, use := listedQuota(holder)
			if use == nil {
				return display.Value{}
			}
			meter := quota.Quota{Limits: limits, Held: *use}.Fullest()
			if meter.Limit < 0 {
				return display.Value{}
			}
			return shareValue(meter, meter.Label)
		}}
}

func shareValue(meter display.Meter, note i18n.Message) display.Value {
	percent := math.Round(100 * meter.Share())
	return display.Value{Text: i18n.Raw(i18n.Number(percent) + "%"), Number: percent, Meter: &meter, Note: note}
}
