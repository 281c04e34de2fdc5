package harness

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"

	"decort-console/e2e/expect"
)

// An Inbox holds what a receiver has been sent.
type Inbox[T any] struct {
	t     *testing.T
	mu    sync.Mutex
	items []T
}

func (in *Inbox[T]) add(item T) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.items = append(in.items, item)
}

// All is what has come so far.
func (in *Inbox[T]) All() []T {
	in.mu.Lock()
	defer in.mu.Unlock()
	return slices.Clone(in.items)
}

// Await waits until at least n have come.
func (in *Inbox[T]) Await(n int) []T {
	in.t.Helper()
	expect.Eventually(in.t, "messages to come", func() bool { return len(in.All()) >= n })
	return in.All()
}

// A Post is one request that Hooks got.
type Post struct {
	Path   string
	Header http.Header
	Body   []byte
}

// Hooks is an HTTP server on loopback that takes webhooks.
type Hooks struct {
	Inbox[Post]
	*httptest.Server
	answer http.HandlerFunc
}

// NewHooks makes a server that answers 200. The caller starts it, with TLS or without.
func NewHooks(t *testing.T) *Hooks {
	h := &Hooks{Inbox: Inbox[Post]{t: t}}
	h.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // its sender was killed
		}
		h.mu.Lock()
		answer := h.answer
		h.mu.Unlock()
		h.add(Post{r.URL.Path, r.Header, body})
		if answer != nil {
			answer(w, r)
		}
	}))
	t.Cleanup(h.Close)
	return h
}

// Answer sets how later requests are answered. nil is 200.
func (h *Hooks) Answer(answer http.HandlerFunc) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answer = answer
}

// Roots trusts the certificate of a server that was started with TLS.
func (h *Hooks) Roots() *x509.CertPool {
	roots := x509.NewCertPool()
	roots.AddCert(h.Certificate())
	return roots
}

// The only sign-in that a MailServer takes.
const MailUser, MailPassword = "console", SecretMark + "-smtp"

// A Letter is one mail that a MailServer has accepted.
type Letter struct {
	To   []string
	Data []byte
}

// A MailServer is an SMTP server on loopback.
type MailServer struct {
	Inbox[Letter]
	Port    int
	refusal int
}

// StartMailServer offers STARTTLS, or speaks TLS from the start if implicit. With no config it has no TLS at all.
func StartMailServer(t *testing.T, config *tls.Config, implicit bool) *MailServer {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	expect.NoError(t, err)
	m := &MailServer{Inbox: Inbox[Letter]{t: t}, Port: listener.Addr().(*net.TCPAddr).Port}
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) {
		return &mailSession{server: m}, nil
	}))
	server.TLSConfig, server.AllowInsecureAuth = config, true
	if implicit {
		listener = tls.NewListener(listener, config)
	}
	go func() { _ = server.Serve(listener) }() // until it is closed
	t.Cleanup(func() { _ = server.Close() })
	return m
}

// Refuse answers later recipients with an SMTP code. 0 accepts them.
func (m *MailServer) Refuse(code int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.refusal = code
}

type mailSession struct {
	server   *MailServer
	signedIn bool
	to       []string
}

func (*mailSession) AuthMechanisms() []string { return []string{sasl.Plain} }

func (s *mailSession) Auth(string) (sasl.Server, error) {
	return sasl.NewPlainServer(func(_, user, password string) error {
		if user != MailUser || password != MailPassword {
			return smtp.ErrAuthFailed
		}
		s.signedIn = true
		return nil
	}), nil
}

func (s *mailSession) Mail(string, *smtp.MailOptions) error {
	if !s.signedIn {
		return smtp.ErrAuthRequired
	}
	return nil
}

func (s *mailSession) Rcpt(to string, _ *smtp.RcptOptions) error {
	s.server.mu.Lock()
	defer s.server.mu.Unlock()
	if s.server.refusal != 0 {
		return &smtp.SMTPError{Code: s.server.refusal, Message: "no"}
	}
	s.to = append(s.to, to)
	return nil
}

func (s *mailSession) Data(r io.Reader) error {
	data, err := io.ReadAll(r)
	if err == nil {
		s.server.add(Letter{s.to, data})
	}
	return err
}

func (s *mailSession) Reset() { s.to = nil }

func (*mailSession) Logout() error { return nil }
