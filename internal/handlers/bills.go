package handlers

import (
	"net/http"
	"reflect"
	"time"

	"decort-console/internal/billing"
	"decort-console/internal/decort"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/sheet"
	"decort-console/internal/views"
)

func (s *Server) bills(w http.ResponseWriter, r *http.Request) error {
	var month history.Period
	f := form.New(r.URL.Query())
	declareMonth(f, &month, s.Collector.Now())
	heedFields(r, f)
	if err := paramFaults(f); err != nil {
		return err
	}
	sc, err := s.scopeOf(r)
	if err != nil {
		return err
	}
	bills, err := s.readBills(r, sc, month)
	switch {
	case err != nil:
		return err
	case wantsFile(r):
		return s.sendSheetAudited(w, r, "bills-"+month.From.Format("2006-01"), billsSheet(r, bills))
	case isAPI(r):
		return writeJSON(w, http.StatusOK, bills)
	}
	p, err := parseListParams(r.URL.Query())
	if err != nil {
		return err
	}
	page := views.BillsPage{Bills: bills, Accounts: sc.accountOptions()}
	page.Items, page.Pager = pageOf(bills.Items, p)
	return s.historyPage(w, r, http.StatusOK, views.BillsTab, views.Statements(page))
}

func (s *Server) readBills(r *http.Request, sc scope, month history.Period) (views.Bills, error) {
	tariff, err := s.Store.Tariff(r.Context())
	if err != nil {
		return views.Bills{}, err
	}
	terms, statements, sampled := tariff.Terms(month), map[decort.ID]billing.Statement{}, 0.0
	for _, term := range terms {
		report, err := s.Store.Usage(r.Context(), term.Period, sc.accounts)
		if err != nil {
			return views.Bills{}, err
		}
		sampled += report.Hours
		for id, use := range report.Usage {
			statement := statements[id]
			statement.Charge(term, use.Amounts)
			statements[id] = statement
		}
	}
	bills := views.Bills{Coverage: s.coverageOf(month, sampled), Items: []views.Statement{},
		Ended: !s.Collector.Now().Before(month.To)}
	if len(terms) > 0 {
		bills.PricedFrom = terms[0].From
	}
	for _, h := range sc.holders {
		if statement, ok := statements[h.AccountID]; ok && h.GroupID == 0 {
			bills.Items = append(bills.Items, views.NewStatement(h, statement))
		}
	}
	bills.Total = len(bills.Items)
	return bills, nil
}

// billsSheet has no row of totals, which a sum over a column would count twice.
func billsSheet(r *http.Request, bills views.Bills) [][]sheet.Cell {
	rows := [][]sheet.Cell{sheetHeadings(r, "ID", "Account", "First day", "Last day", "Measure", "Quantity", "Price",
		"Amount", "Currency", "Hours passed", "Hours sampled")}
	for _, statement := range bills.Items {
		for _, line := range statement.Lines {
			rows = append(rows, []sheet.Cell{sheet.Number(float64(statement.ID)), sheet.Text(statement.Name),
				{At: line.From, Format: sheet.Day},
				{At: history.DayOf(line.To.Add(-time.Second)).From, Format: sheet.Day},
				sheet.Text(line.Title.In(envOf(r).Lang)), sheet.Number(line.Quantity.InexactFloat64()),
				sheet.Number(line.Price.InexactFloat64()),
				{Number: line.Amount.Decimal.InexactFloat64(), Format: sheet.Money},
				sheet.Text(statement.Currency), roundedCell(bills.Hours), roundedCell(statement.HoursSampled)})
		}
	}
	return rows
}

// estimateOf is nil if there are no prices, or the change costs nothing. A preview does without it if it must.
func (s *Server) estimateOf(r *http.Request, growth decort.Usage) *views.Estimate {
	if reflect.ValueOf(growth).IsZero() {
		return nil
	}
	tariff, _ := s.Store.Tariff(r.Context())
	list, _ := tariff.At(s.Collector.Now())
	if monthly := list.Monthly(growth); !monthly.IsZero() {
		return &views.Estimate{Monthly: views.Money{Decimal: monthly}, Currency: list.Currency}
	}
	return nil
}
