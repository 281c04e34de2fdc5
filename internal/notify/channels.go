package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"strings"
	"unicode/utf8"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

// The kinds of channel. All but Mail are webhooks, and differ only in their bodies.
const (
	Mail       store.ChannelKind = "mail"
	Webhook    store.ChannelKind = "webhook"
	Mattermost store.ChannelKind = "mattermost"
	Slack      store.ChannelKind = "slack"
	Telegram   store.ChannelKind = "telegram"
)

// These limit each user.
const (
	MaxChannels  = 10
	TestsPerHour = 20
)

const maxName = 60

var chatPattern = regexp.MustCompile(`^(-?\d{1,20}|@\w{4,32})$`)

// A Request asks for a channel, from a form or as JSON.
type Request struct {
	Kind store.ChannelKind `json:"kind"`
	// Address is for Mail, and the three after it for webhooks.
	Address string    `json:"address"`
	Name    string    `json:"name"`
	URL     string    `json:"url"`
	Chat    string    `json:"chat_id"`
	Lang    i18n.Lang `json:"language"`
}

// AddChannel returns the channel and a webhook's signing secret. The same request again gives the same two.
// A field that is wrong gives a form.Fault.
func (s *Service) AddChannel(
	ctx context.Context, by store.Actor, r Request,
) (added store.Channel, secret string, err error) {
	channel, to := store.Channel{Kind: r.Kind, Lang: r.Lang}, store.Destination{}
	switch {
	case r.Lang != i18n.English && r.Lang != i18n.Russian:
		err = form.Invalid("language", "Choose one of: %s.", "en, ru")
	case r.Kind == Mail:
		to.Address, err = s.Mail.recipient(r.Address)
		channel.Name = to.Address
	case bodies[r.Kind] != nil:
		channel.Name, to, err = s.checkWebhook(r)
	default:
		err = form.Invalid("kind", "Choose one of: %s.", "mail, webhook, mattermost, slack, telegram")
	}
	if err != nil {
		return added, "", err
	}
	return s.Store.AddChannel(ctx, by, channel, to, MaxChannels)
}

func (s *Service) checkWebhook(r Request) (name string, to store.Destination, err error) {
	to = store.Destination{Address: strings.TrimSpace(r.URL), Chat: strings.TrimSpace(r.Chat), Secret: newSecret()}
	address, err := s.allowedURL(to.Address)
	if err != nil {
		return "", to, err
	}
	name = cmp.Or(oneLine(r.Name), address.Hostname())
	switch {
	case strings.Contains(name, "://") || r.Name != "" && utf8.RuneCountInString(name) > maxName:
		// The name is listed and audited, so the URL must not get there by a paste into the wrong field.
		err = form.Invalid("name", "Give a name of up to %s characters, not a URL.", maxName)
	case r.Kind == Telegram && !chatPattern.MatchString(to.Chat):
		err = form.Invalid("chat_id", "Give the chat's number, or the @name of a channel.")
	case r.Kind != Telegram && to.Chat != "":
		err = form.Invalid("chat_id", "Only Telegram takes a chat.")
	}
	return name, to, err
}

// SendTest queues a test for one of a user's channels, and returns the ID of its delivery.
// With no channel it rings their bell.
func (s *Service) SendTest(ctx context.Context, user, channelID string) (deliveryID int64, err error) {
	test := store.Notice{User: user, Key: "test/" + rand.Text(), Path: SettingsPath,
		Text: i18n.M("This is a test from the DECORT console"), Detail: i18n.M("%s asked for it.", user)}
	defer s.nudge()
	return s.Store.AddTest(ctx, test, channelID, TestsPerHour)
}
