package sim

import (
	"cmp"
	"crypto/rand"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	keyID        = "sim-1"
	cachedTokens = 10_000
)

// What a token is for. Each is refused anywhere else.
const (
	useAccess   = "Bearer"
	useID       = "ID"
	useRefresh  = "Refresh"
	useAuthkey  = "Authkey"
	useExchange = "Exchange" // the opaque token of decs3o, which buys a JWT
	useCookie   = "Cookie"   // the browser's session at bvs
)

// claims are those of every token. The subject is the login.
type claims struct {
	jwt.RegisteredClaims
	Use string `json:"typ"`
	// Serial orders tokens more finely than the second in which they were issued.
	Serial int64  `json:"serial,string"`
	Client string `json:"azp,omitempty"`

	Username     string   `json:"username,omitempty"`
	Scope        []string `json:"scope,omitempty"`
	RefreshToken string   `json:"refresh_token,omitempty"`

	PreferredUsername string `json:"preferred_username,omitempty"`
	Nonce             string `json:"nonce,omitempty"`
	// Session and SignedInAt are those of the sign-in at bvs. An Offline token outlives that session.
	Session    string `json:"sid,omitempty"`
	SignedInAt int64  `json:"auth_time,omitempty"`
	Offline    bool   `json:"offline,omitempty"`
}

// TokenOptions make a token unusual.
type TokenOptions struct {
	// Lifetime is the SSO's if zero. A negative one gives a token that has expired.
	Lifetime time.Duration
	// Padding makes the token longer by about so many bytes, as many memberships do.
	Padding int
	// NoRefresh gives a token that cannot be refreshed.
	NoRefresh bool
}

// Token returns a decs3o JWT that can be refreshed.
func (s *Sim) Token(login string) string { return s.TokenWith(login, TokenOptions{}) }

// TokenWith returns a decs3o JWT.
func (s *Sim) TokenWith(login string, o TokenOptions) string {
	return s.sso.decs3oToken(login, AppID, o)
}

// SetTokenLifetime sets how long the tokens and keys issued from now on last. At first that is 24 hours.
func (s *Sim) SetTokenLifetime(d time.Duration) {
	s.sso.mu.Lock()
	defer s.sso.mu.Unlock()
	s.sso.lifetime = d
}

// ExpireTokens makes the controller refuse every token and key issued so far. A refresh still gives a good one.
func (s *Sim) ExpireTokens() {
	s.sso.mu.Lock()
	defer s.sso.mu.Unlock()
	s.sso.expiredUpTo = s.sso.nextSerial()
}

// RevokeTokens is ExpireTokens, and their refresh is refused too.
func (s *Sim) RevokeTokens() {
	s.sso.mu.Lock()
	defer s.sso.mu.Unlock()
	s.sso.revokedUpTo = s.sso.nextSerial()
	s.sso.expiredUpTo = s.sso.revokedUpTo
}

// nextSerial goes by the clock, so that it keeps growing across restarts. The caller holds the lock.
func (o *sso) nextSerial() int64 {
	o.lastSerial = max(o.lastSerial+1, time.Now().UnixNano())
	return o.lastSerial
}

func (o *sso) usualLifetime() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.lifetime
}

func (o *sso) expired(c claims) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return c.Serial <= o.expiredUpTo || !time.Now().Before(c.ExpiresAt.Time)
}

func (o *sso) revoked(c claims) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return c.Serial <= o.revokedUpTo
}

// sign issues a token to a login. The lifetime 0 means the usual one.
func (o *sso) sign(login, use string, lifetime time.Duration, c claims) string {
	now := time.Now()
	c.Subject, c.Use = login, use
	c.IssuedAt, c.ExpiresAt = jwt.NewNumericDate(now), jwt.NewNumericDate(now.Add(cmp.Or(lifetime, o.usualLifetime())))
	o.mu.Lock()
	c.Serial = o.nextSerial()
	o.mu.Unlock()
	token := jwt.NewWithClaims(jwt.SigningMethodES384, c)
	token.Header["kid"] = keyID
	signed, err := token.SignedString(o.key)
	if err != nil {
		panic("sim: a P-384 key could not sign: " + err.Error())
	}
	return signed
}

// parse checks a token's signature and use, but not its expiry.
func (o *sso) parse(token, use string) (claims, bool) {
	o.mu.Lock()
	c, known := o.verified[token]
	o.mu.Unlock()
	if known { // ES384 takes a millisecond, which is longer than most calls
		return c, c.Use == use
	}
	_, err := jwt.ParseWithClaims(token, &c, func(*jwt.Token) (any, error) { return &o.key.PublicKey, nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodES384.Name}), jwt.WithoutClaimsValidation())
	if err != nil {
		return claims{}, false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.verified) == cachedTokens {
		clear(o.verified)
	}
	o.verified[token] = c
	return c, c.Use == use
}

// signOpaque issues a token that a client cannot take for a JWT, though it needs no more keeping than one.
func (o *sso) signOpaque(login, use string) string {
	return secretMark + strings.ReplaceAll(o.sign(login, use, 0, claims{}), ".", "~")
}

func (o *sso) parseOpaque(token, use string) (claims, bool) {
	return o.parse(strings.ReplaceAll(strings.TrimPrefix(token, secretMark), "~", "."), use)
}

func (o *sso) decs3oToken(login, clientID string, options TokenOptions) string {
	c := claims{Username: login, Client: clientID, Scope: []string{"user:name"}}
	c.Issuer = decs3oIssuer
	if options.Padding > 0 {
		c.Scope = append(c.Scope, "user:memberof:"+strings.Repeat("x", options.Padding*3/4)) // base64 adds the rest
	}
	if !options.NoRefresh {
		c.RefreshToken = secretMark + rand.Text()
	}
	return o.sign(login, useAccess, options.Lifetime, c)
}
