package notify

import (
	"crypto/sha256"
	"fmt"
	"html"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

// Together these keep a message within Slack's 3,000 characters and Telegram's 4,096.
const (
	maxValue  = 200
	maxDetail = 1200
)

// A message is a notice in a channel's language.
type message struct {
	// id is the same at each attempt, so that a receiver can drop a repeat.
	id           string
	topic        store.Topic
	at           time.Time
	user, jobID  string
	text, detail marked
	link         string
}

func (s *Service) compose(d store.Delivery) message {
	n, lang := d.Notice, d.Channel.Lang
	// The time is part of it because a restored database gives out its IDs again.
	digest := sha256.Sum256(fmt.Append(nil, d.Channel.ID, n.ID, n.At.UnixMilli()))
	m := message{id: fmt.Sprintf("msg_%x", digest[:16]), topic: n.Topic, at: n.At, user: n.User, jobID: n.JobID,
		text: marked(markValues(n.Text).In(lang)), detail: marked(markValues(n.Detail).In(lang)),
		link: s.PublicURL.String() + n.Path}
	if utf8.RuneCountInString(string(m.detail)) > maxDetail {
		m.detail = "" // a cut might leave a value open, and the link leads to all of it
	}
	return m
}

// whole is the text with the detail on a second line.
func (m message) whole() marked { return marked(strings.TrimSpace(string(m.text + "\n" + m.detail))) }

// marked is our own words, in which each value that others chose, such as a resource's name, stands between two marks.
type marked string

const valueStart, valueEnd = "\x02", "\x03"

func markValues(m i18n.Message) i18n.Message {
	if m.Key != "" {
		args := make([]i18n.Message, len(m.Args))
		for i, arg := range m.Args {
			args[i] = markValues(arg)
		}
		return i18n.Message{Key: m.Key, Args: args}
	}
	value := oneLine(m.Text)
	if letters := []rune(value); len(letters) > maxValue {
		value = string(letters[:maxValue]) + "…"
	}
	if strings.Trim(value, "0123456789") == "" { // a count must stay one, to choose a plural
		return i18n.Raw(value)
	}
	return i18n.Raw(valueStart + value + valueEnd)
}

// oneLine drops line breaks, control characters, and those that change the direction of text.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}), " ")
}

var (
	withoutMarks = strings.NewReplacer(valueStart, "", valueEnd, "")
	// Slack and Mattermost read <…> even within code, so what could start a mention or end the code gets a look-alike.
	lookAlikes = strings.NewReplacer("`", "'", "<", "‹", ">", "›", "@", "＠")
	asCode     = strings.NewReplacer(valueStart, "`", valueEnd, "`")
	asHTMLCode = strings.NewReplacer(valueStart, "<code>", valueEnd, "</code>")
)

func (m marked) plain() string { return withoutMarks.Replace(string(m)) }

func (m marked) inert() marked { return marked(lookAlikes.Replace(string(m))) }

// markdown and html put each value in code, within which a chat finds no emphasis, link or command.
func (m marked) markdown() string { return asCode.Replace(string(m.inert())) }

func (m marked) html() string { return asHTMLCode.Replace(html.EscapeString(string(m.inert()))) }
