package resource

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"decort-console/internal/display"
	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// An Order is how a list is sorted. The zero value keeps the controller's.
type Order struct {
	sorted, descending bool
	column             int
	lang               i18n.Lang
}

// ParseOrder reads a sort parameter such as "ram" or "-ram".
func ParseOrder(headings []display.Heading, sort string, lang i18n.Lang) (Order, error) {
	key, descending := strings.CutPrefix(strings.ToLower(sort), "-")
	var keys []string
	for _, heading := range headings {
		keys = append(keys, heading.Key)
	}
	switch column := slices.Index(keys, key); {
	case sort == "":
		return Order{}, nil
	case column < 0:
		return Order{}, form.Invalid("sort", "Sort by one of: %s.", strings.Join(keys, ", "))
	default:
		return Order{sorted: true, descending: descending, column: column, lang: lang}, nil
	}
}

// sort lists the numbers of so many rows in this order. Equal rows keep the controller's.
func (o Order) sort(count int, cell func(row, column int) display.Value) []int {
	rows := make([]int, count)
	for row := range rows {
		rows[row] = row
	}
	if !o.sorted {
		return rows
	}
	keys, collator := make([]sortKey, count), i18n.NewCollator()
	for row := range keys {
		keys[row] = sortKeyOf(cell(row, o.column), o.lang, collator)
	}
	slices.SortFunc(rows, func(a, b int) int {
		if o.descending {
			return cmp.Or(keys[b].compare(keys[a]), a-b)
		}
		return cmp.Or(keys[a].compare(keys[b]), a-b)
	})
	return rows
}

// A sortKey orders numbers and addresses by value, and other text as people do.
type sortKey struct {
	number  float64
	address netip.Addr
	text    string // a collation key
}

func sortKeyOf(v display.Value, lang i18n.Lang, collator *i18n.Collator) sortKey {
	if len(v.Parts) > 0 {
		return sortKeyOf(v.Parts[0], lang, collator)
	}
	if v.Number != 0 {
		return sortKey{number: v.Number}
	}
	text := v.Plain(lang)
	if v.Mono {
		host, length, _ := strings.Cut(text, "/")
		if address, err := netip.ParseAddr(host); err == nil {
			return sortKey{address: address, text: collator.Key(length)}
		}
	}
	return sortKey{text: collator.Key(text)}
}

func (k sortKey) compare(other sortKey) int {
	return cmp.Or(cmp.Compare(k.number, other.number), k.address.Compare(other.address),
		strings.Compare(k.text, other.text))
}
