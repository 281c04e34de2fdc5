package auth

import (
	"crypto/sha256"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// longestMemory is how long an answer about a token is kept, unless the token expires sooner.
const longestMemory = 24 * time.Hour

// An answer is what the controller said of a token.
type answer struct {
	identity Identity
	// It is asked again after trustedUntil. Until keptUntil the answer still serves while it cannot be.
	trustedUntil, keptUntil time.Time
	rejected                bool
}

// answers holds only tokens that the controller has accepted, so strangers cannot fill it.
type answers struct {
	asking  singleflight.Group
	mu      sync.Mutex
	byToken map[string]answer
}

func answerKey(c Credential) string {
	digest := sha256.Sum256([]byte(c.Token))
	return string(digest[:]) + c.User
}

func (as *answers) last(c Credential) answer {
	as.mu.Lock()
	defer as.mu.Unlock()
	if known := as.byToken[answerKey(c)]; time.Now().Before(known.keptUntil) {
		return known
	}
	return answer{}
}

func (as *answers) keep(c Credential, identity Identity, trustedUntil time.Time) {
	as.mu.Lock()
	defer as.mu.Unlock()
	if as.byToken == nil {
		as.byToken = map[string]answer{}
	}
	now := time.Now()
	maps.DeleteFunc(as.byToken, func(_ string, old answer) bool { return now.After(old.keptUntil) })
	keptUntil := now.Add(longestMemory)
	if !c.Expiry.IsZero() && c.Expiry.Before(keptUntil) {
		keptUntil = c.Expiry
	}
	as.byToken[answerKey(c)] = answer{identity: identity, trustedUntil: trustedUntil, keptUntil: keptUntil}
}

// distrust makes the next use of each of a user's tokens ask the controller.
func (as *answers) distrust(user string) {
	as.mu.Lock()
	defer as.mu.Unlock()
	for key, known := range as.byToken {
		if known.identity.User == user {
			known.trustedUntil = time.Time{}
			as.byToken[key] = known
		}
	}
}

func (as *answers) reject(c Credential) {
	as.mu.Lock()
	defer as.mu.Unlock()
	if known, ok := as.byToken[answerKey(c)]; ok {
		as.byToken[answerKey(c)] = answer{keptUntil: known.keptUntil, rejected: true}
	}
}
