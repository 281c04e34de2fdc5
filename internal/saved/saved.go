// Package saved describes the SSH keys and cloud-init that a person keeps for their new VMs. It does no I/O.
package saved

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	// MaxOfKind is how many keys a person may keep, and how many cloud-init texts.
	MaxOfKind = 20
	// MaxName is the most characters in a name.
	MaxName = 64
	// MaxKey is the most bytes in a key's line. All of a person's keys must fit one field of a form.
	MaxKey = 8 << 10
)

// A Kind is what a saved text is.
type Kind string

// The kinds.
const (
	SSHKey    Kind = "ssh_key"
	CloudInit Kind = "cloud_init"
)

// An Item is what a list may show of a saved text.
type Item struct {
	// ID follows from the text, so that it never comes to stand for another.
	ID   string `json:"id"`
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
	// Fingerprint is a key's, as ssh-keygen -l prints it.
	Fingerprint string    `json:"fingerprint,omitempty"`
	SavedAt     time.Time `json:"saved_at"`
}

// A Text is something to save. One with no Name keeps the name that it has, or gets a free one.
type Text struct {
	Kind          Kind
	Name, Content string
}

// Fingerprint is empty unless the text is a key.
func (t Text) Fingerprint() string {
	if key, _ := t.key(); key != nil {
		return ssh.FingerprintSHA256(key)
	}
	return ""
}

func (t Text) key() (key ssh.PublicKey, comment string) {
	if t.Kind == SSHKey {
		key, comment, _, _, _ = ssh.ParseAuthorizedKey([]byte(t.Content))
	}
	return key, comment
}

// FreeName names a key by its comment, and adds a number if one of the others has that name.
func (t Text) FreeName(others []Item) string {
	stem := "cloud-init"
	if key, comment := t.key(); key != nil {
		stem = key.Type()
		if comment = strings.Join(strings.Fields(comment), " "); comment != "" {
			stem = fmt.Sprintf("%.*s", MaxName-len(" 20"), comment)
		}
	}
	name := stem
	for n := 2; Taken(others, name); n++ {
		name = fmt.Sprintf("%s %d", stem, n)
	}
	return name
}

// Taken reports whether one of the items has that name, in any case.
func Taken(items []Item, name string) bool {
	return slices.ContainsFunc(items, func(item Item) bool { return strings.EqualFold(item.Name, name) })
}
