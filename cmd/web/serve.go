package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"decort-console/internal/app"
	"decort-console/internal/handlers"
)

const (
	day = 24 * time.Hour
	// A client that takes nothing of a reply for this long loses it.
	stallTimeout = 30 * time.Second
)

type serveCommand struct {
	Listen        string `default:"127.0.0.1:8080" help:"Address to listen on."`
	PublicURL     string `name:"public-url" env:"CONSOLE_PUBLIC_URL" help:"The console's address as browsers see it. It may have a path." placeholder:"URL"`
	Authenticator string `help:"Ways to sign in: any of decs3o, bvs, jwt, legacy, with commas between." placeholder:"LIST"`
	platformFlags `embed:""`
	databaseFlags `embed:""`
	notifyFlags   `embed:""`
	historyFlags  `embed:""`

	TLSCert        string        `name:"tls-cert" env:"CONSOLE_TLS_CERT" help:"PEM certificate, to serve HTTPS." placeholder:"FILE"`
	TLSKey         string        `name:"tls-key" env:"CONSOLE_TLS_KEY" help:"Its private key." placeholder:"FILE"`
	TrustedProxies string        `help:"Addresses or CIDRs of proxies whose X-Forwarded-For counts." placeholder:"LIST"`
	SessionIdle    time.Duration `default:"2h" help:"A session ends after this long with no use."`
	SessionMax     time.Duration `default:"24h" help:"A session ends after this long in any case."`

	GraphsURL string `name:"graphs-url" env:"CONSOLE_GRAPHS_URL" help:"Link from each VM to your own graphs of it; {id} and {name} stand for the VM's." placeholder:"URL"`

	MetricsListen string        `help:"Address on which to serve Prometheus metrics, with no sign-in." placeholder:"ADDRESS"`
	LogLevel      slog.Level    `default:"info" help:"debug, info, warn or error."`
	KeepJobsDays  uint16        `default:"90" help:"Days for which an ended job is kept; 0 is for ever."`
	KeepAuditDays uint16        `default:"365" help:"Days for which an audit entry is kept; 0 is for ever."`
	ProofTime     time.Duration `default:"2m" help:"How long a write whose answer was lost is watched before a person is asked."`
	ApprovalTime  time.Duration `default:"24h" help:"How long a job waits for a second person's approval."`
	MaxJobs       int           `default:"2500" help:"Unfinished jobs that one user may have."`
	MaxStreams    int           `default:"256" help:"Event streams that one person may have open on a replica."`
	ListMemory    uint16        `default:"256" help:"Megabytes in which sorted and exported lists are read and kept, for all users together."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	listener, err := listen(ctx, "--listen", c.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()
	listener = limitUnsent(listener)
	var forMetrics net.Listener
	if strings.TrimSpace(c.MetricsListen) != "" {
		if forMetrics, err = listen(ctx, "--metrics-listen", c.MetricsListen); err != nil {
			return err
		}
		defer forMetrics.Close()
	}
	scheme := "http"
	if c.TLSCert != "" || c.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		scheme, listener = "https", tls.NewListener(listener,
			&tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
	}
	console, err := app.Start(ctx, config)
	if err != nil {
		return err
	}
	fmt.Printf("The console is at %s://%s%s\n", scheme, listener.Addr(), config.PublicURL.Path)
	serving, ctx := errgroup.WithContext(ctx)
	go limitMemory(ctx, config.ListMemory)
	handler := handlers.DropStalled(console, stallTimeout)
	serving.Go(func() error { return serveUntil(ctx, listener, handler, console.Drain) })
	if forMetrics != nil {
		fmt.Printf("Its metrics are at http://%s/metrics\n", forMetrics.Addr())
		serving.Go(func() error { return serveUntil(ctx, forMetrics, console.Metrics, func() {}) })
	}
	return errors.Join(serving.Wait(), console.Close())
}

func (c *serveCommand) config() (config app.Config, err error) {
	config = app.Defaults()
	config.SessionIdle, config.SessionMax, config.MaxJobs, config.MaxStreams = c.SessionIdle, c.SessionMax,
		c.MaxJobs, c.MaxStreams
	config.Timing.KeepJobs, config.Timing.KeepAudit = time.Duration(c.KeepJobsDays)*day,
		time.Duration(c.KeepAuditDays)*day
	config.ListMemory, config.Timing.Proof = int(c.ListMemory)<<20, c.ProofTime
	config.Timing.Approval = c.ApprovalTime
	logLevel.Set(c.LogLevel)
	if config.Controller, err = c.controller(); err != nil {
		return config, err
	}
	config.Auth.TLS = config.Controller.TLS
	if err := c.sso(c.Authenticator, &config.Auth); err != nil {
		return config, err
	}
	if strings.TrimSpace(c.PublicURL) != "" {
		if config.PublicURL, err = parseURL("--public-url", c.PublicURL); err != nil {
			return config, err
		}
	}
	if config.GraphsURL, err = parseGraphsURL(c.GraphsURL); err != nil {
		return config, err
	}
	if config.TrustedProxies, err = parseProxies(c.TrustedProxies); err != nil {
		return config, err
	}
	if err := cmp.Or(c.locate(&config), readSecretKey(&config), c.notifications(&config), c.history(&config)); err != nil {
		return config, err
	}
	switch {
	case c.MaxJobs < 1 || c.MaxStreams < 1:
		return config, errors.New("--max-jobs and --max-streams must be at least 1")
	case c.ApprovalTime < time.Second:
		return config, errors.New("--approval-time must be at least a second")
	case c.SessionIdle < time.Second || c.SessionMax < time.Second || c.ProofTime < time.Second:
		return config, errors.New("--session-idle, --session-max and --proof-time must be at least a second")
	}
	return config, nil
}

// parseGraphsURL keeps the text as it is, since a parsed URL would have its braces escaped.
func parseGraphsURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	sample := strings.NewReplacer("{id}", "1", "{name}", "a").Replace(text)
	address, err := url.Parse(sample)
	if text != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https") {
		return "", errors.New("--graphs-url must be a web address, such as https://graphs.example.com/vm/{id}")
	}
	return text, nil
}

func parseProxies(list string) ([]netip.Prefix, error) {
	var proxies []netip.Prefix
	for _, word := range words(list) {
		prefix, err := netip.ParsePrefix(word)
		if address, notOne := netip.ParseAddr(word); notOne == nil {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies: %q is not an address or a CIDR", word)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}
