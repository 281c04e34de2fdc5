package notify

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"decort-console/internal/i18n"
	"decort-console/internal/store"
)

// longestRetryAfter is the most that a receiver may ask the console to wait.
const longestRetryAfter = time.Hour

func newWebhookClient(roots *x509.CertPool) *http.Client {
	return &http.Client{
		Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots},
			DisableKeepAlives: true, MaxResponseHeaderBytes: 64 << 10},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// post keeps nothing of an error or a reply but its kind or status, as either may quote the URL.
func (s *Service) post(ctx context.Context, kind store.ChannelKind, to store.Destination, m message) *failure {
	if _, err := s.allowedURL(to.Address); err != nil {
		return refused(err)
	}
	request, err := signedRequest(ctx, to, m.id, bodies[kind](m, to))
	if err != nil {
		return &failure{problem: i18n.M("The message could not be made."), final: true}
	}
	reply, err := s.client.Do(request)
	if err != nil {
		return connectionFailure(ctx, err)
	}
	defer reply.Body.Close()
	switch status := reply.StatusCode; status / 100 {
	case 2:
		return nil
	case 3:
		return &failure{problem: i18n.M("It answered with a redirect (%s), which is not followed.", status),
			final: true}
	default:
		return &failure{problem: i18n.M("It answered with the status %s.", status), final: status == http.StatusGone,
			wait: retryAfter(reply.Header.Get("Retry-After"))}
	}
}

func signedRequest(ctx context.Context, to store.Destination, id string, content any) (*http.Request, error) {
	body, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	signer, err := standardwebhooks.NewWebhook(to.Secret)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	signature, err := signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.Address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "decort-console")
	request.Header.Set(standardwebhooks.HeaderWebhookID, id)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return request, nil
}

func retryAfter(header string) time.Duration {
	var wait time.Duration
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), longestRetryAfter)
}
