package decort

import (
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// An unescaped is a text with some of its escapes undone, which remembers where each byte came from.
type unescaped struct {
	text string
	// origin has each byte's offset in the first text, and then that text's length.
	origin []int
}

func newUnescaped(text string) unescaped {
	origin := make([]int, len(text)+1)
	for i := range origin {
		origin[i] = i
	}
	return unescaped{text, origin}
}

// An escaping reads the escape that starts a text, and gives what it stands for and its length, or 0 if none does.
type escaping func(text string) (meaning string, length int)

// without undoes one layer of one kind of escape.
func (u unescaped) without(escape escaping) unescaped {
	var text strings.Builder
	origin := make([]int, 0, len(u.origin))
	for at := 0; at < len(u.text); {
		meaning, length := escape(u.text[at:])
		if length == 0 {
			meaning, length = u.text[at:at+1], 1
		}
		text.WriteString(meaning)
		for range len(meaning) {
			origin = append(origin, u.origin[at])
		}
		at += length
	}
	return unescaped{text.String(), append(origin, u.origin[len(u.text)])}
}

func percentEscape(text string) (meaning string, length int) {
	if len(text) < 3 || text[0] != '%' {
		return "", 0
	}
	decoded, err := hex.DecodeString(text[1:3])
	if err != nil {
		return "", 0
	}
	return string(decoded), 3
}

// jsonEscape matches what JSON escapes and Go does not: a surrogate pair, and a slash.
var jsonEscape = regexp.MustCompile(`^(\\u[dD][89abAB]\w\w\\u\w{4}|\\/)`)

// backslashEscape reads the escapes of JSON and of Python.
func backslashEscape(text string) (meaning string, length int) {
	if len(text) < 2 || text[0] != '\\' {
		return "", 0
	}
	if text[1] == '\'' || text[1] == '"' {
		return text[1:2], 2
	}
	if found := jsonEscape.FindString(text); found != "" && json.Unmarshal([]byte(`"`+found+`"`), &meaning) == nil {
		return meaning, len(found)
	}
	value, isRune, rest, err := strconv.UnquoteChar(text, 0)
	switch {
	case err != nil:
		return "", 0
	case isRune:
		return string(value), len(text) - len(rest)
	}
	return string([]byte{byte(value)}), len(text) - len(rest)
}
