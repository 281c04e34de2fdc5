package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strings"
	"time"

	"decort-console/internal/app"
)

const minKeyLength = 16

type serveCommand struct {
	Listen        string `default:"127.0.0.1:8080" help:"Address to listen on."`
	DataDir       string `default:"data" help:"Folder for the database and the secret key."`
	DatabaseURL   string `name:"database-url" env:"CONSOLE_DATABASE_URL" help:"sqlite:FILE, for a database outside --data-dir." placeholder:"URL"`
	PublicURL     string `name:"public-url" env:"CONSOLE_PUBLIC_URL" help:"The console's address as browsers see it. It may have a path." placeholder:"URL"`
	Authenticator string `help:"Ways to sign in: any of decs3o, bvs, jwt, legacy, with commas between." placeholder:"LIST"`
	platformFlags `embed:""`

	TLSCert        string        `name:"tls-cert" env:"CONSOLE_TLS_CERT" help:"PEM certificate, to serve HTTPS." placeholder:"FILE"`
	TLSKey         string        `name:"tls-key" env:"CONSOLE_TLS_KEY" help:"Its private key." placeholder:"FILE"`
	TrustedProxies string        `help:"Addresses or CIDRs of proxies whose X-Forwarded-For counts." placeholder:"LIST"`
	SessionIdle    time.Duration `default:"2h" help:"A session ends after this long with no use."`
	SessionMax     time.Duration `default:"24h" help:"A session ends after this long in any case."`
}

func (c *serveCommand) Run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	listener, err := listen(ctx, strings.TrimSpace(c.Listen))
	if err != nil {
		return err
	}
	defer listener.Close()
	scheme := "http"
	if c.TLSCert != "" || c.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(c.TLSCert, c.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		scheme, listener = "https", tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}})
	}
	console, err := app.Start(ctx, config)
	if err != nil {
		return err
	}
	fmt.Printf("The console is at %s://%s%s\n", scheme, listener.Addr(), config.PublicURL.Path)
	return errors.Join(serveUntil(ctx, listener, console, console.Drain), console.Close())
}

func (c *serveCommand) config() (config app.Config, err error) {
	config = app.Defaults()
	config.DataDir, config.SessionIdle, config.SessionMax = strings.TrimSpace(c.DataDir), c.SessionIdle, c.SessionMax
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
	if config.TrustedProxies, err = parseProxies(c.TrustedProxies); err != nil {
		return config, err
	}
	database, isSQLite := strings.CutPrefix(strings.TrimSpace(c.DatabaseURL), "sqlite:")
	config.Database, config.SecretKey = strings.TrimPrefix(database, "//"), strings.TrimSpace(os.Getenv("CONSOLE_SECRET_KEY"))
	switch {
	case database != "" && !isSQLite:
		return config, errors.New("--database-url must look like sqlite:FILE; no other database is supported")
	case config.SecretKey != "" && len(config.SecretKey) < minKeyLength:
		return config, fmt.Errorf("CONSOLE_SECRET_KEY must have at least %d characters", minKeyLength)
	case c.SessionIdle < time.Second || c.SessionMax < time.Second:
		return config, errors.New("--session-idle and --session-max must be at least a second")
	}
	return config, nil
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
