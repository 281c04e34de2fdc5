package network

import (
	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
	"decort-console/internal/plan"
	"decort-console/internal/resource"
)

// QoSValue words traffic limits.
func QoSValue(q decort.QoS) display.Value {
	if q == (decort.QoS{}) {
		return display.Say("unlimited")
	}
	return display.Say("out %s, in %s, burst %s kbit", rateWords(q.EgressRate),
		rateWords(q.IngressRate), q.IngressBurst)
}

func rateWords(kbit int) i18n.Message {
	if kbit == 0 {
		return i18n.M("unlimited")
	}
	return i18n.M("%s kbit/s", kbit)
}

// QoSFields asks for traffic limits.
func QoSFields(f *resource.Form, into *decort.QoS, current decort.QoS) {
	f.Int(&into.EgressRate, "egress_rate", "Outgoing rate, kbit/s").Default(current.EgressRate).Min(0).
		Hint("0 means no limit.")
	f.Int(&into.IngressRate, "ingress_rate", "Incoming rate, kbit/s").Default(current.IngressRate).Min(0).
		Hint("0 means no limit.")
	f.Int(&into.IngressBurst, "ingress_burst", "Incoming burst, kbit").Default(current.IngressBurst).Min(0)
}

func defaultQoSStep(call decort.Call, until *decort.Check, before, after decort.QoS) plan.Step {
	return plan.Do(i18n.M("Set the limits for new interfaces"), call, until).WithReadBack().
		Change("Traffic limits", QoSValue(before).Message(), QoSValue(after).Message())
}
