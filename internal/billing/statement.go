package billing

import (
	"github.com/shopspring/decimal"

	"decort-console/internal/history"
)

const (
	quantityPlaces = 4
	// MoneyPlaces is the number of decimals to which each line is rounded, half away from zero.
	MoneyPlaces = 2
)

// A Line is one measure at one price.
type Line struct {
	history.Period
	Measure                 history.Measure
	Quantity, Price, Amount decimal.Decimal
}

// A Statement is one account's month. Its Total is the sum of its lines as they are shown.
type Statement struct {
	Currency string
	Lines    []Line
	Total    decimal.Decimal
	// Hours were sampled, and had a price.
	Hours float64
}

// A Term is the part of a month in which one list holds.
type Term struct {
	history.Period
	List PriceList
}

// Terms leaves out the part of a month that has no prices.
func (t Tariff) Terms(month history.Period) (terms []Term) {
	zone := month.From.Location()
	for i, list := range t {
		holds := history.Period{From: list.Begins(zone), To: month.To}
		if i+1 < len(t) {
			holds.To = t[i+1].Begins(zone)
		}
		if part := month.Within(holds); part.Hours() > 0 {
			terms = append(terms, Term{part, list})
		}
	}
	return terms
}

// Charge adds what was used in a term.
func (s *Statement) Charge(term Term, used history.Amounts) {
	s.Currency = term.List.Currency
	s.Hours += used.Hours
	for _, line := range term.List.lines(term.Period, used) {
		s.Lines = append(s.Lines, line)
		s.Total = s.Total.Add(line.Amount)
	}
}

func (l PriceList) lines(period history.Period, used history.Amounts) (lines []Line) {
	for _, m := range history.Measures {
		quantity, price := decimal.NewFromFloat(used.Of[m]).Round(quantityPlaces), l.Prices[m.Key()]
		if !quantity.IsZero() && !price.IsZero() {
			lines = append(lines, Line{period, m, quantity, price, quantity.Mul(price).Round(MoneyPlaces)})
		}
	}
	return lines
}
