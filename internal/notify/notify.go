// Package notify sends stored notices by mail and by webhook.
//
// A notice and its deliveries are stored with the change that they tell of, and are sent from the database
// afterwards. So a job never waits for a message, and a crash loses none.
package notify

import (
	"crypto/x509"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"decort-console/internal/store"
)

// SettingsPath is the page on which a person sets up their channels.
const SettingsPath = "/settings/notifications"

// Settings are the operator's. With none, notices reach only the bell.
type Settings struct {
	Mail MailServer
	// WebhookHosts are the only places to which webhooks go.
	WebhookHosts []Origin
	// Roots is nil for the system's certificates.
	Roots  *x509.CertPool
	Timing Timing
}

// Timing holds the sender's intervals and deadlines.
type Timing struct {
	// Poll is how often the database is asked for what is due.
	Poll time.Duration
	// An attempt has Timeout, and after Lease another replica may repeat it. So Lease must be the longer.
	Timeout, Lease time.Duration
	// Retries are the pauses between attempts.
	Retries []time.Duration
	// Keep is how long a notice and its deliveries are kept.
	Keep time.Duration
}

// DefaultTiming tries for about a day.
var DefaultTiming = Timing{
	Poll: time.Second, Timeout: 15 * time.Second, Lease: 25 * time.Second, Keep: 90 * 24 * time.Hour,
	Retries: []time.Duration{5 * time.Second, 30 * time.Second, 2 * time.Minute, 5 * time.Minute, 15 * time.Minute,
		30 * time.Minute, time.Hour, 2 * time.Hour, 4 * time.Hour, 8 * time.Hour, 8 * time.Hour},
}

// Config is what a Service needs.
type Config struct {
	Settings
	Store *store.Store
	// PublicURL is where the links in messages lead.
	PublicURL url.URL
	// Sweep is how often old notices are removed. Drain is how long attempts in flight may take at shutdown.
	Sweep, Drain time.Duration
	// Now is the clock of retries and leases.
	Now func() time.Time
	Log *slog.Logger
}

// A Service keeps people's channels and delivers to them.
type Service struct {
	Config
	client *http.Client
	wake   chan struct{}
}

// New makes a service. It sends nothing until Run.
func New(config Config) *Service {
	return &Service{Config: config, client: newWebhookClient(config.Roots), wake: make(chan struct{}, 1)}
}
