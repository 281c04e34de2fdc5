package i18n

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestCountedWordsAgreeWithTheirNumber(t *testing.T) {
	for _, c := range []struct {
		count            any
		english, russian string
	}{
		{0, "0 private networks", "0 частных сетей"},
		{1, "1 private network", "1 частная сеть"},
		{2, "2 private networks", "2 частные сети"},
		{5, "5 private networks", "5 частных сетей"},
		{11, "11 private networks", "11 частных сетей"},
		{21, "21 private networks", "21 частная сеть"},
		{22, "22 private networks", "22 частные сети"},
		{111, "111 private networks", "111 частных сетей"},
	} {
		stored, _ := json.Marshal(M("%s private {network|networks}", c.count))
		var m Message
		if err := json.Unmarshal(stored, &m); err != nil {
			t.Fatal(err)
		}
		if m.In(English) != c.english || m.In(Russian) != c.russian {
			t.Errorf("got %q and %q, want %q and %q", m.In(English), m.In(Russian), c.english, c.russian)
		}
	}
}

func TestFormsFollowTheLastArgumentBeforeThem(t *testing.T) {
	for want, m := range map[string]Message{
		"1 disk is in 2 VMs":   M("%s {disk is|disks are} in %s {VM|VMs}", 1, 2),
		"2 VMs, 1 disk":        M("%[2]s {VM|VMs}, %[1]s {disk|disks}", 1, 2),
		"1.5 minutes":          M("%s {minute|minutes}", 1.5),
		"1 VM is called {a|b}": M("%s {VM|VMs} is called %s", 1, "{a|b}"),
	} {
		for _, lang := range []Lang{English, Russian} { // with no translation, both show the key
			if got := m.In(lang); got != want {
				t.Errorf("in %s: got %q, want %q", lang, got, want)
			}
		}
	}
}

func TestEveryCountedWordHasAllItsForms(t *testing.T) {
	for key, translated := range russian {
		for lang, text := range map[Lang]string{English: string(key), Russian: translated} {
			for i, groups := range placeholderOrForms.FindAllStringSubmatch(text, -1) {
				if list := groups[2]; list != "" && (i == 0 || strings.Count(list, "|")+1 != len(pluralForms[lang])) {
					t.Errorf("in %q, {%s} must follow a count and have %d forms", text, list, len(pluralForms[lang]))
				}
			}
			if strings.Contains(placeholderOrForms.ReplaceAllString(text, ""), "|") {
				t.Errorf("%q has a malformed list of forms", text)
			}
		}
	}
}
