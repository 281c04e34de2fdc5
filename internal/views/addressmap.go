package views

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"decort-console/internal/decort"
	"decort-console/internal/display"
	"decort-console/internal/i18n"
)

const (
	mostCells  = 512
	cellsInRow = 32
	cellParts  = 8
)

var addressLooks = [len(display.AddressTally{})]struct {
	class string
	name  i18n.Key
}{
	display.UsedByVM:       {"vm", "Virtual machines"},
	display.UsedByNetwork:  {"infra", "Equipment and service addresses"},
	display.KeptForAccount: {"kept", "Kept for an account"},
	display.Excluded:       {"excluded", "Never given out"},
	display.Free:           {"free", "Free addresses"},
}

// cellSize is how many addresses a cell stands for. With these sizes, only one of the four numbers changes along a row.
func cellSize(network decort.IPRange) int {
	for _, size := range []int{1, 1 << 3, 1 << 8, 1 << 11, 1 << 16, 1 << 19} {
		if network.Len() <= size*mostCells {
			return size
		}
	}
	return 1 << 24
}

func splitRange(whole decort.IPRange, size int) (parts []decort.IPRange) {
	for first := whole.First; first <= whole.Last; first += decort.IPv4(size) {
		parts = append(parts, whole.Within(decort.IPRange{First: first, Last: first + decort.IPv4(size) - 1}))
	}
	return parts
}

// cellLabel is the number that changes along the cell's row.
func cellLabel(cell decort.IPRange) string {
	number := cell.First
	for size := cell.Len(); size > 0xff; size >>= 8 {
		number >>= 8
	}
	return strconv.Itoa(int(number & 0xff))
}

// cellShares parts a cell's eighths among its uses.
// Each gets at least one, so that neither one taken address nor the last free one is
// lost.
func cellShares(tally display.AddressTally) (shares display.AddressTally) {
	for range cellParts {
		neediest := slices.Index(tally[:], slices.Max(tally[:]))
		for use, count := range tally {
			if count*shares[neediest] > tally[neediest]*shares[use] {
				neediest = use
			}
		}
		shares[neediest]++
	}
	return shares
}

// tallyWords says in words what a part of the picture shows.
func tallyWords(ctx context.Context, part decort.IPRange, tally display.AddressTally) string {
	var uses []string
	for use, count := range tally {
		switch name := t(ctx, addressLooks[use].name); {
		case count > 0 && part.Len() == 1:
			uses = append(uses, name)
		case count > 0:
			uses = append(uses, name+": "+plain(ctx, display.Count(count)))
		}
	}
	return part.String() + " · " + strings.Join(uses, "; ")
}
