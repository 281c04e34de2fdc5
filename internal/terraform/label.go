package terraform

import (
	"regexp"
	"strconv"
	"strings"
)

// latin spells Russian, so that an address can be typed on any keyboard.
var latin = strings.NewReplacer(
	"а", "a", "б", "b", "в", "v", "г", "g", "д", "d", "е", "e", "ё", "e", "ж", "zh", "з", "z", "и", "i", "й", "y",
	"к", "k", "л", "l", "м", "m", "н", "n", "о", "o", "п", "p", "р", "r", "с", "s", "т", "t", "у", "u", "ф", "f",
	"х", "kh", "ц", "ts", "ч", "ch", "ш", "sh", "щ", "shch", "ъ", "", "ы", "y", "ь", "", "э", "e", "ю", "yu", "я", "ya")

var notOfLabel = regexp.MustCompile(`[^a-z0-9]+`)

// freeLabel makes a name into a label that no other resource of the kind has.
func (f *file) freeLabel(kind, name string) string {
	base := strings.Trim(notOfLabel.ReplaceAllString(latin.Replace(strings.ToLower(name)), "_"), "_")
	if base == "" || base[0] <= '9' { // a label starts with a letter
		base = strings.TrimSuffix(strings.TrimPrefix(kind, "decort_")+"_"+base, "_")
	}
	label := base
	for n := 2; f.taken[kind+"."+label]; n++ {
		label = base + "_" + strconv.Itoa(n)
	}
	f.taken[kind+"."+label] = true
	return label
}
