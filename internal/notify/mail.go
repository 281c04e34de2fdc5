package notify

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	netmail "net/mail"
	"net/textproto"
	"regexp"
	"slices"
	"strings"

	"github.com/wneessen/go-mail"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
)

// A MailServer is the operator's SMTP server. With no Host there is no mail.
type MailServer struct {
	Host string
	Port int
	// ImplicitTLS speaks TLS from the first byte. Otherwise the server must offer STARTTLS.
	ImplicitTLS    bool
	User, Password string
	From           netmail.Address
	// Domains, in lower case, are those to which mail may go. With none it may go to any.
	Domains []string
}

// mailboxPattern leaves out quotes, % and !, by which an address in one domain can be routed on to another.
var mailboxPattern = regexp.MustCompile(`^[\w'+=-]+(?:\.[\w'+=-]+)*@([a-zA-Z0-9-]+(?:\.[a-zA-Z0-9-]+)*)$`)

const maxMailbox = 254

// recipient is asked when an address is added and before each attempt, as the settings may have changed.
func (server MailServer) recipient(text string) (string, error) {
	text = strings.TrimSpace(text)
	parts := mailboxPattern.FindStringSubmatch(text)
	switch {
	case server.Host == "":
		return "", form.Invalid("address", "The console's operator has set up no mail server.")
	case parts == nil || len(text) > maxMailbox:
		return "", form.Invalid("address", "Give one address, such as name@example.com.")
	}
	domain := strings.ToLower(parts[1])
	if len(server.Domains) > 0 && !slices.Contains(server.Domains, domain) {
		return "", form.Invalid("address", "Mail may go only to these domains: %s.", strings.Join(server.Domains, ", "))
	}
	return strings.TrimSuffix(text, parts[1]) + domain, nil
}

func (s *Service) mail(ctx context.Context, address string, m message) *failure {
	if _, err := s.Mail.recipient(address); err != nil {
		return refused(err)
	}
	letter, err := s.letter(address, m)
	if err == nil {
		err = s.submit(ctx, letter)
	}
	if err == nil || letter.IsDelivered() { // what goes wrong after the server has taken it must not send it twice
		return nil
	}
	f := mailFailure(ctx, err)
	f.cause = err.Error()
	if s.Mail.Password != "" {
		f.cause = strings.ReplaceAll(f.cause, s.Mail.Password, "[hidden]")
	}
	return f
}

func (s *Service) letter(address string, m message) (*mail.Msg, error) {
	letter := mail.NewMsg(mail.WithNoDefaultUserAgent())
	// A mail program would decode a name that looks like an encoded word.
	letter.Subject("[DECORT] " + strings.ReplaceAll(m.text.plain(), "=?", "= ?"))
	letter.SetMessageIDWithValue(m.id + "@" + s.Mail.domain())
	letter.SetDateWithValue(m.at)
	letter.SetGenHeader("Auto-Submitted", "auto-generated")
	letter.SetBodyString(mail.TypeTextPlain, m.whole().plain()+"\n\n"+m.link+"\n\n-- \n"+
		s.PublicURL.String()+SettingsPath+"\n")
	return letter, errors.Join(letter.From(s.Mail.From.String()), letter.To(address))
}

func (server MailServer) domain() string {
	return server.From.Address[strings.LastIndex(server.From.Address, "@")+1:]
}

func (s *Service) submit(ctx context.Context, letter *mail.Msg) error {
	server := s.Mail
	trust := &tls.Config{ServerName: server.Host, RootCAs: s.Roots}
	// The library bounds each command. Closing the connection with ctx bounds them all together.
	dial := func(dialing context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(dialing, network, address)
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		if server.ImplicitTLS {
			return tls.Client(conn, trust), nil
		}
		return conn, nil
	}
	options := []mail.Option{mail.WithPort(server.Port), mail.WithTLSPolicy(mail.TLSMandatory),
		mail.WithTLSConfig(trust), mail.WithDialContextFunc(dial), mail.WithTimeout(s.Timing.Timeout)}
	if server.ImplicitTLS {
		options = append(options, mail.WithSSL())
	}
	if server.User != "" {
		options = append(options, mail.WithUsername(server.User), mail.WithPassword(server.Password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin))
	}
	client, err := mail.NewClient(server.Host, options...)
	if err != nil {
		return err
	}
	return client.DialAndSendWithContext(ctx, letter)
}

// mailFailure is final only if the server refuses this very letter. The operator may yet mend anything else.
func mailFailure(ctx context.Context, err error) *failure {
	if refusal, ok := errors.AsType[*mail.SendError](err); ok && refusal.ErrorCode() != 0 {
		ofThisLetter := refusal.Reason == mail.ErrSMTPRcptTo || refusal.Reason == mail.ErrSMTPDataClose
		return &failure{problem: i18n.M("The mail server refused the message with the code %s.", refusal.ErrorCode()),
			final: ofThisLetter && refusal.ErrorCode() >= 500}
	}
	if refusal, ok := errors.AsType[*textproto.Error](err); ok {
		return &failure{problem: i18n.M("The mail server refused the console with the code %s.", refusal.Code)}
	}
	return connectionFailure(ctx, err)
}
