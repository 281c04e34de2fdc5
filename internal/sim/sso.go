package sim

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const statusKeyExpired = 419

// The two faces of a 401: the controller's own, and that of the proxy in front of it.
var (
	errUnauthorizedText error = &refusal{status: http.StatusUnauthorized, plain: true, message: "Unauthorized"}
	errUnauthorizedPage error = &refusal{status: http.StatusUnauthorized, plain: true, message: `<!DOCTYPE html>
<html><head><title>401 Authorization Required</title></head>
<body><center><h1>401 Authorization Required</h1></center><hr><center>nginx</center></body></html>
`}
)

// sso plays decs3o and bvs, and tells the controller whose token it has been shown.
type sso struct {
	key *ecdsa.PrivateKey

	mu          sync.Mutex // guards the fields below
	lifetime    time.Duration
	lastSerial  int64
	expiredUpTo int64
	revokedUpTo int64
	verified    map[string]claims
	codes       map[string]authorization
	realm       realm
}

func newSSO(s *Sim) (*sso, error) {
	key, err := signingKey(s.config.StateDir)
	if err != nil {
		return nil, fmt.Errorf("the simulated SSO's key: %w", err)
	}
	o := &sso{key: key, lifetime: day, verified: map[string]claims{}, codes: map[string]authorization{}}
	o.realm = realm{ended: map[string]bool{}, revoked: map[string]bool{}, used: map[int64]bool{}}
	o.routeDecs3o(s.mux)
	o.routeBVS(s.mux)
	return o, nil
}

// signingKey makes a key, and keeps it in dir if there is one, so that tokens outlive a restart.
func signingKey(dir string) (*ecdsa.PrivateKey, error) {
	if dir == "" {
		return ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	}
	name := filepath.Join(dir, "sso.key")
	kept, err := os.ReadFile(name)
	if err == nil {
		return ecdsa.ParseRawPrivateKey(elliptic.P384(), kept)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	key, err := signingKey("")
	if err != nil {
		return nil, err
	}
	if kept, err = key.Bytes(); err != nil {
		return nil, err
	}
	return key, os.WriteFile(name, kept, 0o600)
}

// identify returns the platform's name for the caller, which is the same through every authenticator.
func (o *sso) identify(r *http.Request, authkey string) (string, error) {
	if authkey != "" {
		key, ok := o.parseOpaque(authkey, useAuthkey)
		if !ok {
			return "", errUnauthorizedText
		}
		if o.expired(key) {
			return "", refuse(statusKeyExpired, "Authentication key has expired")
		}
		return platformName(key.Subject), nil
	}
	bearer := credential(r, "bearer")
	if bearer == "" {
		return "", errUnauthorizedText
	}
	token, ok := o.parse(bearer, useAccess)
	if !ok || o.expired(token) {
		return "", errUnauthorizedPage
	}
	return platformName(token.Subject), nil
}

// authkey issues a key of the legacy authenticator.
func (o *sso) authkey(login string) string { return o.signOpaque(login, useAuthkey) }

// credential returns what the Authorization header holds for a scheme, or "".
func credential(r *http.Request, scheme string) string {
	given, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(given, scheme) {
		return ""
	}
	return value
}

// client returns the OAuth client's credentials, from the header or else from the form.
func client(r *http.Request) (id, secret string) {
	if id, secret, ok := r.BasicAuth(); ok {
		return id, secret
	}
	return r.FormValue("client_id"), r.FormValue("client_secret")
}

func isConsole(r *http.Request) bool {
	id, secret := client(r)
	return id == AppID && secret == AppSecret
}

func sendJSON(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(encode(reply, nil).body) // the client may be gone
}
