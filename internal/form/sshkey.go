package form

import (
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"decort-console/internal/i18n"
)

// SSHKeys declares public keys, one a line, as in authorized_keys.
func (f *Form) SSHKeys(into *[]string, name string, label i18n.Key) *Input[[]string] {
	in := declare(f, into, name, label, FileArea, parseSSHKeys, func(keys []string) []string { return keys })
	in.Field.Secret = true // a private key may be pasted by mistake
	return in
}

func parseSSHKeys(values []string) ([]string, error) {
	text := clean(strings.Join(values, "\n"))
	if strings.Contains(text, "PRIVATE KEY") || strings.Contains(text, "PuTTY-User-Key-File") {
		return nil, secretRefused{
			i18n.M("That was a private key, and it has been discarded. Give the public one, from the file that ends in .pub."),
		}
	}
	if _, err := document(text); err != nil {
		return nil, err
	}
	var keys []string
	for i, key := range strings.Split(text, "\n") {
		key = strings.TrimSpace(key)
		if key == "" || strings.HasPrefix(key, "#") || slices.Contains(keys, key) {
			continue
		}
		if _, _, _, _, err := ssh.ParseAuthorizedKey([]byte(key)); err != nil {
			return nil, i18n.M(
				"Line %s is not an OpenSSH public key. A key is one line that starts like ssh-ed25519 or ssh-rsa.", i+1)
		}
		keys = append(keys, key)
	}
	return keys, nil
}
