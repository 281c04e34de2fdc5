// Package decort is the console's client for a DECORT controller.
//
// It is the only package that knows a wire name or tells cloudapi from
// cloudbroker. Reads are methods of Client. Writes are Calls: plain data that
// a job stores and sends once. Records declare no secret field, so secrets
// are dropped as a reply is decoded.
package decort

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// UserAgent names the console to the controller and its SSO.
const UserAgent = "decort-console"

// Mode picks the API group: cloudapi for User, cloudbroker for Admin.
type Mode string

// The two modes.
const (
	User  Mode = "user"
	Admin Mode = "admin"
)

func (m Mode) group() string {
	if m == Admin {
		return "cloudbroker"
	}
	return "cloudapi"
}

// Version is a release of the controller's API. The known ones sort as text.
type Version string

// The releases that the console tells apart.
const (
	V388 Version = "3.8.8"
	V42  Version = "4.2"
	V46  Version = "4.6"
)

// Config says where a controller is and how to reach it.
type Config struct {
	// URL has no trailing slash.
	URL string
	TLS *tls.Config
	// Version is probed for if it is empty.
	Version Version
	// ReadTimeout limits each read.
	ReadTimeout time.Duration
	// Observe is told of each call when its reply has been read, or has failed. It may be nil.
	Observe func(endpoint string, took time.Duration, err error)
}

// A Controller holds the connections that all users' clients share.
type Controller struct {
	config  Config
	reads   *http.Client
	oneShot *http.Client
	version atomic.Pointer[Version]
}

// NewController prepares to call the controller. It sends nothing yet.
func NewController(config Config) *Controller {
	pooled := NewTransport(config.TLS)
	pooled.MaxIdleConnsPerHost = 64
	// A write on a reused connection that the server is just closing would have an unknown outcome.
	fresh := NewTransport(config.TLS)
	fresh.DisableKeepAlives, fresh.DisableCompression = true, true

	// No cookie jar: the controller's cookie alone would authenticate one user as another.
	// No redirects: following one would send a write twice, or a token elsewhere.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c := &Controller{
		config:  config,
		reads:   &http.Client{Transport: pooled, CheckRedirect: stay},
		oneShot: &http.Client{Transport: fresh, CheckRedirect: stay},
	}
	if config.Version != "" {
		c.version.Store(&config.Version)
	}
	return c
}

// NewTransport makes the transport for the controller or its SSO.
func NewTransport(config *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second, KeepAlive: 30 * time.Second}).DialContext,
		TLSClientConfig:     config.Clone(),
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     30 * time.Second,
	}
}

// A Token proves who is calling: a JWT, or a legacy key.
type Token struct {
	Secret string
	Legacy bool
}

// A TokenSource gives one user's token.
type TokenSource interface {
	Token(ctx context.Context) (Token, error)
	// Renew replaces a token that the controller rejected, or fails with ErrUnauthorized.
	Renew(ctx context.Context, rejected Token) (Token, error)
}

// A ForbiddenWatcher is a TokenSource that is told of each read which the controller answers with a 403.
type ForbiddenWatcher interface {
	Forbidden(path string)
}

// Token makes a Token its own source.
func (t Token) Token(context.Context) (Token, error) { return t, nil }

// Renew fails, as a bare token has nothing to be renewed with.
func (t Token) Renew(context.Context, Token) (Token, error) { return Token{}, ErrUnauthorized }

// A Client calls the controller as one user in one mode.
type Client struct {
	controller *Controller
	mode       Mode
	tokens     TokenSource
	// user is empty unless As has named them.
	user    string
	inspect func(Inspection)
	// replies holds a func() ([]byte, error) for each read of a Remembering client.
	replies *sync.Map
}

// Client returns a client for one user.
func (c *Controller) Client(mode Mode, tokens TokenSource) *Client {
	return &Client{controller: c, mode: mode, tokens: tokens}
}

// Mode is the mode that the client speaks.
func (c *Client) Mode() Mode { return c.mode }

// Version is the configured or probed API version, and 4.2 until one is known.
func (c *Client) Version() Version {
	if v := c.controller.version.Load(); v != nil {
		return *v
	}
	return V42
}

// ProbeVersion finds out, once, whether the controller is a 4.6. There is no version endpoint,
// but only 4.6 has a list of storage policies. An unclear answer leaves the question open.
func (c *Client) ProbeVersion(ctx context.Context) { _ = c.probeVersion(ctx) }

func (c *Client) probeVersion(ctx context.Context) error {
	if c.controller.version.Load() != nil {
		return nil
	}
	_, err := c.StoragePolicies(ctx, Query{})
	if err == nil || c.lacksGrant(ctx, err) {
		c.controller.version.Store(new(V46))
	} else if lacksRoute(err) {
		c.controller.version.Store(new(V42))
	}
	return err
}

// lacksGrant reports whether a call failed for want of its own API group, and not because the user is barred from all.
func (c *Client) lacksGrant(ctx context.Context, err error) bool {
	if !errors.Is(err, ErrForbidden) {
		return false
	}
	_, err = list[struct{}](ctx, c, Call{Path: "account/list", userOnly: true}, Query{Size: 1})
	return err == nil
}
