package decort

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// shortestPiece keeps bits of a secret such as "-" or "yes" from blanking the rest of a message.
const shortestPiece = 5

// hide takes secrets out of the controller's words.
func hide(words string, secrets []string) string { return hider(secrets).Replace(words) }

// hider also finds a secret that is quoted in part, or with escapes as JSON and Python write them.
func hider(secrets []string) *strings.Replacer {
	mayBeEscaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"'\<>&`, r) }
	var quotes []string
	for _, secret := range secrets {
		if secret != "" {
			quotes = append(quotes, secret)
		}
		for line := range strings.Lines(secret) {
			line = strings.TrimSpace(line)
			escaped := strconv.QuoteToASCII(line)
			for _, piece := range append(strings.FieldsFunc(line, mayBeEscaped), line, escaped[1:len(escaped)-1]) {
				if len(piece) >= shortestPiece {
					quotes = append(quotes, piece)
				}
			}
		}
	}
	slices.SortFunc(quotes, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, quote := range quotes {
		pairs = append(pairs, quote, "[hidden]")
	}
	return strings.NewReplacer(pairs...)
}

// WithoutSecretsOf takes the secrets of the call that began a task out of what the task reports.
func (t Task) WithoutSecretsOf(call Call) Task {
	var secrets []string
	for _, p := range call.Params {
		if p.Secret {
			secrets = append(secrets, p.Values...)
		}
	}
	hidden := hider(secrets)
	t.Error, t.Stage, t.Log = hidden.Replace(t.Error), hidden.Replace(t.Stage), slices.Clone(t.Log)
	for i, line := range t.Log {
		t.Log[i] = hidden.Replace(line)
	}
	return t
}
