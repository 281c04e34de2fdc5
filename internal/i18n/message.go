// Package i18n holds what the console says to people, in English and Russian.
//
// The English wording is the key. A Message keeps the key and its arguments
// apart, so that it can be stored and later shown in any language.
package i18n

import "fmt"

// A Key is an English text, with %s where arguments go. Every constant of this type needs a translation.
// A word that agrees with a count lists its forms after it: "%s {network|networks}", in Russian "%s {сеть|сети|сетей}".
type Key string

// A Message is a Key with its arguments, or text that is not ours and is shown as it is.
// It is also an error, for refusals that are fit to show.
type Message struct {
	Key  Key       `json:"key,omitempty"`
	Args []Message `json:"args,omitempty"`
	Text string    `json:"text,omitempty"`
}

// M makes a Message. Arguments that are a Key or a Message are translated too.
func M(key Key, args ...any) Message {
	m := Message{Key: key}
	for _, arg := range args {
		switch arg := arg.(type) {
		case Message:
			m.Args = append(m.Args, arg)
		case Key:
			m.Args = append(m.Args, Message{Key: arg})
		default:
			m.Args = append(m.Args, Raw(arg))
		}
	}
	return m
}

// Raw wraps a name, a number or somebody else's words.
func Raw(value any) Message { return Message{Text: fmt.Sprint(value)} }

// IsZero reports whether the message says nothing.
func (m Message) IsZero() bool { return m.Key == "" && m.Text == "" }

func (m Message) Error() string { return m.In(English) }

// In words the message in a language.
func (m Message) In(lang Lang) string {
	if m.Key == "" {
		return m.Text
	}
	format, formatLang := m.Key.worded(lang)
	if len(m.Args) == 0 {
		return format
	}
	args := make([]any, len(m.Args))
	for i, arg := range m.Args {
		args[i] = arg.In(lang)
	}
	return fmt.Sprintf(choosePlurals(format, formatLang, m.Args), args...)
}

// Sentences joins messages with spaces. It is zero if there is none.
func Sentences(all ...Message) (joined Message) {
	for _, sentence := range all {
		if joined.IsZero() {
			joined = sentence
		} else if !sentence.IsZero() {
			joined = M("%s %s", joined, sentence)
		}
	}
	return joined
}

// AndAlso adds an item to a list in words, which may be empty.
func AndAlso(list, item Message) Message {
	if list.IsZero() {
		return item
	}
	return M("%s, %s", list, item)
}
