package views

import (
	"net/url"
	"strings"
	"time"

	"decort-console/internal/display"
	"decort-console/internal/form"
)

// NoticeSettings are the reader's choice, and what the operator allows. They are also the JSON of the API.
type NoticeSettings struct {
	Successes    bool     `json:"successes"`
	Mail         bool     `json:"mail"`
	MailDomains  []string `json:"mail_domains"`
	WebhookHosts []string `json:"webhook_hosts"`
}

// A Channel is a mailbox or a webhook. It is also the JSON of the API.
type Channel struct {
	ID        string    `json:"id"`
	Kind      string    `json:"kind"`
	Name      string    `json:"name"`
	Lang      string    `json:"language"`
	CreatedAt time.Time `json:"created_at"`
	// Secret is only in the reply that adds a webhook.
	Secret string `json:"secret,omitempty"`
}

// A Delivery is one notice on its way to one channel. It is also the JSON of the API.
type Delivery struct {
	ID            int64     `json:"id"`
	NoticeID      int64     `json:"notification_id"`
	Summary       string    `json:"summary"`
	ChannelID     string    `json:"channel_id"`
	Channel       string    `json:"channel"`
	State         string    `json:"state"`
	Attempts      int       `json:"attempts"`
	Problem       string    `json:"problem,omitempty"`
	CanRetry      bool      `json:"can_retry"`
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
	CreatedAt     time.Time `json:"created_at"`
	UpdatedAt     time.Time `json:"updated_at"`
}

// Channels is the page of a person's notification settings.
type Channels struct {
	Settings   NoticeSettings
	Channels   []Channel
	Deliveries []Delivery
	Pager      Pager
	// Added is the webhook that this request has added.
	Added Channel
	// Typed is the form that was refused, and Fault says why.
	Typed url.Values
	Fault form.Fault
}

// typed gives a refused field back, unless it may be a webhook's URL.
func (c Channels) typed(name string) string {
	if value := c.Typed.Get(name); name != "url" && !strings.Contains(value, "/") {
		return value
	}
	return ""
}

var webhookKinds = []string{"mattermost", "slack", "telegram", "webhook"}

func channelKind(kind string) display.Value {
	switch kind {
	case "mail":
		return display.Say("Mail")
	case "webhook":
		return display.Say("Plain webhook")
	}
	return display.Text(strings.ToUpper(kind[:1]) + kind[1:])
}

// badge is a changing one, for which the page asks again, only while the outcome is near.
func (d Delivery) badge() display.Value {
	switch {
	case d.State == "delivered":
		return display.Badge(display.Good, "Delivered")
	case d.State == "failed":
		return display.Badge(display.Bad, "Not delivered")
	case time.Until(d.NextAttemptAt) > time.Minute:
		return display.Badge(display.Caution, "Will be tried again")
	}
	return display.Badge(display.Changing, "Being sent")
}
