// Package billing turns use into money, in decimal arithmetic. It does no I/O and reads no clock.
package billing

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"decort-console/internal/decort"
	"decort-console/internal/history"
	"decort-console/internal/i18n"
)

// A PriceList holds from a day until the next list's. It is stored as JSON, which must stay readable.
type PriceList struct {
	// From is like 2026-03-01.
	From     string `json:"from"`
	Currency string `json:"currency"`
	// Prices are by the Key of a measure. One that is not there is free.
	Prices map[string]decimal.Decimal `json:"prices"`
}

// Begins is the start of its first day.
func (l PriceList) Begins(zone *time.Location) time.Time {
	day, _ := time.Parse(time.DateOnly, l.From) // it was checked before it was stored
	return history.StartOfDay(day.Year(), day.Month(), day.Day(), zone)
}

// Tariff is all price lists, oldest first.
type Tariff []PriceList

// At finds the list that holds at a moment, in that moment's zone.
func (t Tariff) At(at time.Time) (list PriceList, ok bool) {
	for _, l := range slices.Backward(t) {
		if !l.Begins(at.Location()).After(at) {
			return l, true
		}
	}
	return list, false
}

// Closed reports whether a list from that day would change the statement of a month that has ended.
// The first list may begin at any time, since no month has a statement until then.
func (t Tariff) Closed(from string, now time.Time) bool {
	return from < history.MonthOf(now).From.Format(time.DateOnly) && len(t) > 0
}

const closed i18n.Key = "That month has ended, and its statements never change. Begin in this month or later."

// With adds a list, in place of any from the same day.
func (t Tariff) With(list PriceList, now time.Time) (Tariff, error) {
	if t.Closed(list.From, now) {
		return nil, i18n.M(closed)
	}
	changed := append(t.without(list.From), list)
	slices.SortFunc(changed, func(a, b PriceList) int { return cmp.Compare(a.From, b.From) })
	return changed, changed.checkCurrencies()
}

// Without removes the list from a day, if there is one.
func (t Tariff) Without(from string, now time.Time) (Tariff, error) {
	if t.Closed(from, now) {
		return nil, i18n.M(closed)
	}
	changed := t.without(from)
	return changed, changed.checkCurrencies()
}

func (t Tariff) without(from string) Tariff {
	return slices.DeleteFunc(slices.Clone(t), func(l PriceList) bool { return l.From == from })
}

func (t Tariff) checkCurrencies() error {
	for i := 1; i < len(t); i++ {
		if t[i].Currency != t[i-1].Currency && !strings.HasSuffix(t[i].From, "-01") {
			return i18n.M("A statement has one currency, so another can begin only on the first of a month.")
		}
	}
	return nil
}

var (
	priceText      = regexp.MustCompile(`^\d{1,9}(\.\d{1,8})?(e-0?\d)?$`)
	ambiguousComma = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// ParsePrice takes 1.5, 1,5 and 1 200,50.
func ParsePrice(text string) (decimal.Decimal, error) {
	text = strings.Join(strings.Fields(text), "")
	if ambiguousComma.MatchString(text) {
		return decimal.Zero, i18n.M("That comma could mark decimals or thousands. Use a point, or leave it out.")
	}
	text = strings.Replace(text, ",", ".", 1)
	if !priceText.MatchString(text) {
		return decimal.Zero, i18n.M("Use a number such as 1.25, with at most eight decimals.")
	}
	return decimal.NewFromString(text)
}

// hoursInMonth is a twelfth of a year.
const hoursInMonth = 730

// Monthly is what more of each thing would cost in a month, running all the time. Less of it gives less than zero.
func (l PriceList) Monthly(more decort.Usage) (total decimal.Decimal) {
	var month history.Amounts
	month.Add(history.InOneHour(decort.Consumption{Consumed: more, Reserved: more}), hoursInMonth)
	for _, line := range l.lines(history.Period{}, month) {
		total = total.Add(line.Amount)
	}
	return total
}
