package form

import (
	"strings"
	"testing"
)

func TestSizesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]int{
		"4 GB": 4096, "4gb": 4096, "4 ГБ": 4096, "4\u00a0гб": 4096, "4Gi": 4096, "4096 MB": 4096, "4096": 4096,
		"4 096 МБ": 4096,
		"1,5 GB":   1536, "1.5G": 1536, "0.125 GB": 128, "1 TB": 1 << 20,
	} {
		if got, err := ParseMB(text); got != want || err != nil {
			t.Errorf("ParseMB(%q) = %d, %v; want %d", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"4,096 MB": "thousands or a fraction", "4 PB": "not a unit", "-4 GB": "such as", "GB": "such as",
		"1e3":    "such as",
		"1.3 GB": "whole number of MB", "99999999999 TB": "too large",
	} {
		if _, err := ParseMB(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseMB(%q) gives %v, want a message with %q", text, err, want)
		}
	}
}
