package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"
)

const healthTimeout = 4 * time.Second

// healthCommand is for an image that has no curl. It reads the variables of serve, so that it needs no flags there.
type healthCommand struct {
	Listen  string `default:"127.0.0.1:8080" help:"Address that the console listens on."`
	TLSCert string `name:"tls-cert" env:"CONSOLE_TLS_CERT" help:"If set, the console is asked over HTTPS." placeholder:"FILE"`
}

func (c *healthCommand) Run(ctx context.Context) error {
	address, scheme := strings.TrimSpace(c.Listen), "http"
	if c.TLSCert != "" {
		scheme = "https"
	}
	client := http.Client{Timeout: healthTimeout, Transport: &http.Transport{
		// An address such as :8080 can be dialled, but is no URL's host.
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, address)
		},
		// The certificate is for the public name, and nothing secret is sent.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://console/readyz", nil)
	if err != nil {
		return err
	}
	reply, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("the console at %s does not answer: %w", address, errors.Unwrap(err))
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return fmt.Errorf("the console at %s is not ready: %s", address, reply.Status)
	}
	fmt.Println("The console is ready.")
	return nil
}
