package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"strconv"
	"strings"

	"decort-console/internal/app"
	"decort-console/internal/notify"
)

// notifyFlags say where notifications may go, besides the bell.
type notifyFlags struct {
	SMTPURL      string `name:"smtp-url" env:"CONSOLE_SMTP_URL" help:"The mail server: smtp://host:587 for STARTTLS, or smtps://host:465." placeholder:"URL"`
	SMTPUser     string `name:"smtp-user" env:"CONSOLE_SMTP_USER" help:"The console's user on it, if it needs one."`
	SMTPPassword string `name:"smtp-password" env:"CONSOLE_SMTP_PASSWORD" help:"Its password. Prefer the variable, as flags are visible to other users."`
	MailFrom     string `help:"The sender of mail." placeholder:"ADDRESS"`
	MailDomains  string `help:"Domains to which mail may go. If not given: any." placeholder:"LIST"`
	WebhookHosts string `help:"Hosts to which webhooks may go, each as host, host:port or http://host:port." placeholder:"LIST"`
}

// notifications needs the public URL and the controller's settings in config.
func (f notifyFlags) notifications(config *app.Config) (err error) {
	settings := &config.Notify
	settings.Roots = config.Controller.TLS.RootCAs
	for i, word := range words(f.WebhookHosts) {
		origin, ok := notify.ParseOrigin(word)
		if !ok { // it is not quoted, as it may be a webhook's whole URL
			return fmt.Errorf("--webhook-hosts: entry %d must look like host, host:port or http://host:port, "+
				"with no path or wildcard", i+1)
		}
		settings.WebhookHosts = append(settings.WebhookHosts, origin)
	}
	if settings.Mail, err = f.mailServer(); err != nil {
		return err
	}
	if config.PublicURL.Host == "" && (settings.Mail.Host != "" || len(settings.WebhookHosts) > 0) {
		return errors.New("--public-url is required with --smtp-url or --webhook-hosts, for the links in messages")
	}
	return nil
}

func (f notifyFlags) mailServer() (server notify.MailServer, err error) {
	text := strings.TrimRight(strings.TrimSpace(f.SMTPURL), "/")
	if text == "" {
		if strings.TrimSpace(f.SMTPUser+f.SMTPPassword+f.MailFrom+f.MailDomains) != "" {
			return server, errors.New("--smtp-url is required with the other settings of mail")
		}
		return server, nil
	}
	malformed := errors.New("--smtp-url must look like smtp://host:587 or smtps://host:465, with no user or path")
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.User != nil || address.Path+address.RawQuery != "" {
		return server, malformed
	}
	usualPort := map[string]string{"smtp": "587", "smtps": "465"}[address.Scheme]
	port, err := strconv.ParseUint(cmp.Or(address.Port(), usualPort), 10, 16)
	if err != nil || usualPort == "" || port == 0 {
		return server, malformed
	}
	from, err := mail.ParseAddress(f.MailFrom)
	if err != nil {
		return server, errors.New("--mail-from must be an address, such as console@example.com")
	}
	server = notify.MailServer{Host: address.Hostname(), Port: int(port), ImplicitTLS: address.Scheme == "smtps",
		User: strings.TrimSpace(f.SMTPUser), Password: f.SMTPPassword, From: *from,
		Domains: words(strings.ToLower(f.MailDomains))}
	switch {
	case (server.User == "") != (server.Password == ""):
		return server, errors.New("--smtp-user and --smtp-password go together")
	case strings.ContainsAny(f.MailDomains, "@*"):
		return server, errors.New("--mail-domains takes whole domains, such as example.com, with no @ or wildcard")
	}
	return server, nil
}
