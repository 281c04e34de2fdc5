package decort

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	// shortestPiece keeps bits of a secret such as "-" or "yes" from blanking the rest of a message.
	shortestPiece = 5
	// mostEscapings is how many times over a quote may be escaped: as JSON, in a form, and as JSON again.
	mostEscapings = 3
	// longestOverlap is how much of a quote's end is searched for the start of another. All of it would take too long.
	longestOverlap = 256
)

// legacyKey finds a key by its parameter's name, for a task that was begun with a key that is no longer at hand.
var legacyKey = regexp.MustCompile(`authkey(?:=|['"]: ?u?['"])([^&\s'"]+)`)

// A hider takes secrets out of the controller's words. It finds one that is quoted whole, by the line or cut
// short, as it is or under the escapes of a form, JSON or Python.
type hider struct {
	// short are the secrets that are hidden only whole.
	short []string
	// byStart has the longer ones, and their lines and pieces, by their first shortestPiece bytes.
	byStart map[string][]string
}

func newHider(secrets []string) hider {
	mayBeEscaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"'\<>&`, r) }
	h := hider{byStart: map[string][]string{}}
	for _, secret := range secrets {
		secret = plusAsSpace(secret)
		if secret != "" && len(secret) < shortestPiece {
			h.short = append(h.short, secret)
		}
		pieces := append(strings.FieldsFunc(secret, mayBeEscaped), secret)
		for line := range strings.Lines(secret) {
			pieces = append(pieces, strings.TrimSpace(line))
		}
		slices.Sort(pieces)
		for _, piece := range slices.Compact(pieces) {
			if len(piece) >= shortestPiece && strings.TrimSpace(piece[:shortestPiece]) != "" {
				h.byStart[piece[:shortestPiece]] = append(h.byStart[piece[:shortestPiece]], piece)
			}
		}
	}
	return h
}

// plusAsSpace makes the two the same, as only some encoders write a space as a plus.
func plusAsSpace(text string) string { return strings.ReplaceAll(text, "+", " ") }

func (h hider) hide(words string) string {
	secret := make([]bool, len(words))
	h.mark(secret, newUnescaped(words), mostEscapings)
	var shown strings.Builder
	for i := range len(words) {
		if !secret[i] {
			shown.WriteByte(words[i])
		} else if i == 0 || !secret[i-1] {
			shown.WriteString("[hidden]")
		}
	}
	return strings.ToValidUTF8(shown.String(), "")
}

// mark flags the bytes of the original words that spell a secret in u, or in what u unescapes to.
func (h hider) mark(secret []bool, u unescaped, escapings int) {
	flag := func(from, to int) {
		for i := u.origin[from]; i < u.origin[to]; i++ {
			secret[i] = true
		}
	}
	text := plusAsSpace(u.text)
	for at := 0; at < len(text); {
		length := h.quotedLength(text[at:])
		flag(at, at+length)
		at += max(1, length-longestOverlap)
	}
	for _, found := range legacyKey.FindAllStringSubmatchIndex(u.text, -1) {
		flag(found[2], found[3])
	}
	if escapings == 0 {
		return
	}
	for _, escape := range []escaping{percentEscape, backslashEscape} {
		if next := u.without(escape); next.text != u.text {
			h.mark(secret, next, escapings-1)
		}
	}
}

// quotedLength is how many bytes at the start of text belong to a secret.
func (h hider) quotedLength(text string) (longest int) {
	for _, secret := range h.short {
		if strings.HasPrefix(text, secret) {
			longest = max(longest, len(secret))
		}
	}
	for _, piece := range h.byStart[text[:min(shortestPiece, len(text))]] {
		n := shortestPiece
		for n < min(len(piece), len(text)) && piece[n] == text[n] {
			n++
		}
		if n == len(piece) || !endsMidWord(text, n) {
			longest = max(longest, n)
		}
	}
	return longest
}

// endsMidWord reports whether text[:n] is the start of a longer word, as "passw" is of "password", and so no quote.
func endsMidWord(text string, n int) bool {
	return n < len(text) && !strings.ContainsFunc(text[:n+1], func(r rune) bool { return !unicode.IsLetter(r) })
}

// WithoutSecretsOf takes the secrets of the call that began a task out of what the task reports.
func (t Task) WithoutSecretsOf(call Call) Task {
	var secrets []string
	for _, p := range call.Params {
		secrets = append(secrets, p.secrets()...)
	}
	h := newHider(secrets)
	t.Error, t.Stage, t.Log = h.hide(t.Error), h.hide(t.Stage), slices.Clone(t.Log)
	for i, line := range t.Log {
		t.Log[i] = h.hide(line)
	}
	return t
}
