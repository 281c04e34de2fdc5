package notify

import (
	"html"
	"strings"
	"time"

	"decort-console/internal/store"
)

// bodies makes the JSON that each kind of webhook takes.
var bodies = map[store.ChannelKind]func(message, store.Destination) any{
	Webhook: standardBody, Mattermost: mattermostBody, Slack: slackBody, Telegram: telegramBody,
}

// standardBody has the shape that Standard Webhooks recommends. Its text lets most chats take it too.
func standardBody(m message, _ store.Destination) any {
	type data struct {
		User    string `json:"user"`
		Summary string `json:"summary"`
		Detail  string `json:"detail,omitempty"`
		URL     string `json:"url"`
		JobID   string `json:"job_id,omitempty"`
	}
	return struct {
		Type      store.Topic `json:"type"`
		Timestamp time.Time   `json:"timestamp"`
		Text      string      `json:"text"`
		Data      data        `json:"data"`
	}{m.topic, m.at, m.markdown(), data{m.user, m.text.plain(), m.detail.plain(), m.link, m.jobID}}
}

func (m message) markdown() string { return m.whole().markdown() + "\n" + m.link }

func mattermostBody(m message, _ store.Destination) any {
	return struct {
		Text string `json:"text"`
	}{m.markdown()}
}

// slackBody shows plain text, as Slack's code spans depend on what stands around them. Its text is for pop-ups.
func slackBody(m message, _ store.Destination) any {
	type text struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	type block struct {
		Type string `json:"type"`
		Text text   `json:"text"`
	}
	escape := strings.NewReplacer("&", "&amp;").Replace
	return struct {
		Text   string  `json:"text"`
		Blocks []block `json:"blocks"`
	}{escape(m.markdown()), []block{
		{"section", text{"plain_text", m.whole().inert().plain()}},
		{"section", text{"mrkdwn", "<" + escape(m.link) + ">"}},
	}}
}

// telegramBody is for the Bot API's sendMessage.
func telegramBody(m message, to store.Destination) any {
	type preview struct {
		Disabled bool `json:"is_disabled"`
	}
	return struct {
		Chat      string  `json:"chat_id"`
		Text      string  `json:"text"`
		ParseMode string  `json:"parse_mode"`
		Preview   preview `json:"link_preview_options"`
	}{to.Chat, m.whole().html() + "\n" + html.EscapeString(m.link), "HTML", preview{true}}
}
