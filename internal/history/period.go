package history

import "time"

// A Period begins at From, and ends just before To. Its days and months are those of From's zone.
type Period struct{ From, To time.Time }

// DayOf is the day that has a moment, in that moment's zone. It may be 23 or 25 hours long.
func DayOf(at time.Time) Period {
	year, month, day := at.Date()
	return Period{StartOfDay(year, month, day, at.Location()), StartOfDay(year, month, day+1, at.Location())}
}

// MonthOf is like DayOf.
func MonthOf(at time.Time) Period {
	year, month, _ := at.Date()
	return Period{StartOfDay(year, month, 1, at.Location()), StartOfDay(year, month+1, 1, at.Location())}
}

// StartOfDay is midnight, or the clock change in a zone that skips midnight.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	midnight := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if _, change := midnight.ZoneBounds(); midnight.Hour() == 23 {
		return change
	}
	return midnight
}

// Hours is its length.
func (p Period) Hours() float64 { return max(p.To.Sub(p.From).Hours(), 0) }

// Within is the part of it that lies in another. It may have no Hours.
func (p Period) Within(other Period) Period {
	zone := p.From.Location()
	if other.From.After(p.From) {
		p.From = other.From.In(zone)
	}
	if other.To.Before(p.To) {
		p.To = other.To.In(zone)
	}
	return p
}

// Until is the part of it that has passed at a moment.
func (p Period) Until(at time.Time) Period { return p.Within(Period{p.From, at}) }

// Split cuts it at the ends of days or months.
func (p Period) Split(unitOf func(time.Time) Period) (parts []Period) {
	for at := p.From; at.Before(p.To); at = unitOf(at).To {
		parts = append(parts, unitOf(at).Within(p))
	}
	return parts
}
