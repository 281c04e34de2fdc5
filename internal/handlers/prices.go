package handlers

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"decort-console/internal/billing"
	"decort-console/internal/form"
	"decort-console/internal/history"
	"decort-console/internal/plan"
	"decort-console/internal/views"
)

var currencyCode = regexp.MustCompile(`^[A-Za-z]{3}$`)

// priceForm starts from the list that holds now.
func priceForm(input url.Values, tariff billing.Tariff, now time.Time) (*form.Form, billing.PriceList) {
	f := form.New(input)
	present, _ := tariff.At(now)
	list := billing.PriceList{Prices: map[string]decimal.Decimal{}}
	var from time.Time
	f.Date(&from, "from", "First day").Default(now).
		Hint("It holds until the next list begins. The first may begin in a past month, and can then never be changed.")
	f.Text(&list.Currency, "currency", "Currency").Default(present.Currency).Example("RUB").
		Must(currencyCode.MatchString, "Use a code of three letters, such as RUB.")
	list.From, list.Currency = from.Format(time.DateOnly), strings.ToUpper(list.Currency)
	f.Section("The price of one")
	for _, m := range history.Measures {
		var price decimal.Decimal
		field := form.Declare(f, &price, m.Key(), m.Title(), form.TextBox, billing.ParsePrice, decimal.Decimal.String)
		field.Optional()
		if was, ok := present.Prices[m.Key()]; ok {
			field.Default(was)
		}
		if !price.IsZero() {
			list.Prices[m.Key()] = price
		}
	}
	f.RejectUnknown()
	return f, list
}

func (s *Server) prices(w http.ResponseWriter, r *http.Request) error {
	return s.showPrices(w, r, http.StatusOK, nil, plan.Failure{})
}

func (s *Server) showPrices(
	w http.ResponseWriter, r *http.Request, status int, input url.Values, failure plan.Failure,
) error {
	tariff, err := s.Store.Tariff(r.Context())
	if err != nil {
		return err
	}
	if isAPI(r) {
		return writeJSON(w, status,
			listOf[billing.PriceList]{Items: append(billing.Tariff{}, tariff...), Total: len(tariff)})
	}
	page := views.PricesPage{Tariff: tariff, Now: s.Collector.Now(), Quiet: input == nil, Failure: failure}
	page.Form, _ = priceForm(input, tariff, page.Now)
	return s.historyPage(w, r, status, views.PricesTab, views.Prices(page))
}

func (s *Server) setPrices(w http.ResponseWriter, r *http.Request) error {
	input, err := postedInput(r)
	if err != nil {
		return err
	}
	now := s.Collector.Now()
	err = s.Store.ChangeTariff(r.Context(), callerOf(r).actor, "set "+input.Get("from"),
		func(tariff billing.Tariff) (billing.Tariff, error) {
			f, list := priceForm(input, tariff, now)
			if !f.Valid() {
				return nil, invalid(f.Faults()...)
			}
			return tariff.With(list, now)
		})
	return s.pricesChanged(w, r, input, err)
}

func (s *Server) deletePrices(w http.ResponseWriter, r *http.Request) error {
	input, err := postedInput(r)
	if err != nil {
		return err
	}
	var from time.Time
	f := form.New(input)
	f.Date(&from, "from", "First day")
	if err := paramFaults(f); err != nil {
		return err
	}
	for name := range input {
		if f.Field(name) == nil {
			ignoreInBody(r, name)
		}
	}
	day := from.Format(time.DateOnly)
	err = s.Store.ChangeTariff(r.Context(), callerOf(r).actor, "delete "+day,
		func(tariff billing.Tariff) (billing.Tariff, error) { return tariff.Without(day, s.Collector.Now()) })
	return s.pricesChanged(w, r, nil, err)
}

func (s *Server) pricesChanged(w http.ResponseWriter, r *http.Request, input url.Values, err error) error {
	switch {
	case isAPI(r) && err != nil:
		return err
	case isAPI(r):
		return s.prices(w, r)
	case err != nil:
		refused := s.refusalFor(r, err)
		return s.showPrices(w, r, refused.status, input, refused.Failure)
	}
	return s.redirect(w, r, "/admin/prices")
}

// postedInput reads a script's JSON or a page's form, for what has no preview.
func postedInput(r *http.Request) (url.Values, error) {
	switch {
	case r.URL.Query().Has("dry_run"):
		return nil, errNoPreview
	case isAPI(r):
		return jsonInput(r)
	}
	err := parseForm(r)
	return r.PostForm, err
}
