package i18n

import (
	"slices"
	"strings"
	"testing"
)

func TestTextIsSortedAsPeopleSort(t *testing.T) {
	for _, sorted := range []string{
		"vm vm0 vm1 VM2 vm03 vm10 vm10a vm100",
		"vm0-a vm0-b vm1-a vm1-b vm00100",
		"1.9.2 1.10.0 1.10.1",
		"a0b2 a0b10 a1b1",
		"alpha Beta école Zulu",
		"дом ежа ёжик Ель жук иск Йод кот",
		"все всё вуз",
	} {
		want := strings.Fields(sorted)
		got := slices.Clone(want)
		slices.Reverse(got)
		SortByText(got, strings.Clone)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
