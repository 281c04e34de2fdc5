package form

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"decort-console/internal/i18n"
)

// SSHKeys declares public keys, and gives each as a line of authorized_keys however it was saved or pasted.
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
	lines := strings.Split(strings.ReplaceAll(text, "\u00a0", " "), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	var keys []string
	for i := 0; i < len(lines); {
		if lines[i] == "" || strings.HasPrefix(lines[i], "#") {
			i++
			continue
		}
		read := readKeyLine
		if strings.HasPrefix(lines[i], "----") {
			read = readKeyBlock
		}
		key, used, err := read(lines[i:], i+1)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
		i += used
	}
	return keys, nil
}

// maxKeyLines is more than an RSA key of 16,384 bits takes at 64 characters a line.
const maxKeyLines = 64

var (
	// keyInYAML is an item of ssh_authorized_keys, or a key in quotes.
	keyInYAML = regexp.MustCompile(`^(?:- +)?(?:"(.*)",?|'(.*)'|(.*))$`)
	keyType   = regexp.MustCompile(`^(ssh|ecdsa|sk)-\S+$`)
	secondKey = regexp.MustCompile(`(ssh|ecdsa|sk)-\S+\s+AAAA`)
	// keyOption is what sshd allows before a key. It passes over a line with anything else.
	keyOption = regexp.MustCompile(`(?i)^(no-[a-z0-9-]+|[a-z0-9]+-forwarding|restrict|pty|user-rc|cert-authority|` +
		`(verify|touch)-required|[a-z-]+=".*")$`)
)

// readKeyLine reads a key from the first line, and from the next ones if a terminal or a mail has wrapped it.
func readKeyLine(lines []string, number int) (key string, used int, err error) {
	key = strings.TrimSpace(keyInYAML.ReplaceAllString(lines[0], "$1$2$3"))
	if keyType.MatchString(key) {
		key += " "
	}
	for used = 1; ; used++ {
		_, comment, options, _, err := ssh.ParseAuthorizedKey([]byte(key))
		switch {
		case err == nil && secondKey.MatchString(comment):
			return "", 0, i18n.M("Line %s has two keys. Put each on a line of its own.", number)
		case err == nil && slices.ContainsFunc(options, func(o string) bool { return !keyOption.MatchString(o) }):
			return "", 0, i18n.M("Line %s has something before the key, as in known_hosts. Give the key alone.", number)
		case err == nil:
			return key, used, nil
		case used == min(len(lines), maxKeyLines) || secondKey.MatchString(lines[used]):
			return "", 0, whyNotAKey(lines[0], number)
		}
		key += lines[used]
	}
}

func whyNotAKey(line string, number int) i18n.Message {
	switch {
	case strings.Contains(line, "SHA256:") || strings.Contains(line, "MD5:"):
		return i18n.M("Line %s is a key's fingerprint. Give the key, from the file that ends in .pub.", number)
	case strings.HasSuffix(line, ".pub"):
		return i18n.M("Line %s is the name of a file. Give what is in it.", number)
	}
	return i18n.M("Line %s is not an OpenSSH public key. A key is one line that starts like ssh-ed25519 or ssh-rsa.",
		number)
}

// readKeyBlock reads a key between a BEGIN and an END line.
func readKeyBlock(lines []string, number int) (key string, used int, err error) {
	damaged := i18n.M("The block at line %s is not a public key, or is cut short.", number)
	end := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, "- "), "END ") })
	if end < 1 {
		return "", 0, damaged
	}
	var public ssh.PublicKey
	var comment string
	if block, _ := pem.Decode([]byte(strings.Join(lines[:end+1], "\n"))); block != nil {
		public, err = keyFromPEM(block)
	} else {
		public, comment, err = keyFromRFC4716(lines[1:end])
	}
	if err != nil {
		return "", 0, damaged
	}
	return strings.TrimSpace(strings.TrimSpace(string(ssh.MarshalAuthorizedKey(public))) + " " + comment), end + 1, nil
}

// keyFromPEM reads what OpenSSL writes.
func keyFromPEM(block *pem.Block) (ssh.PublicKey, error) {
	if key, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
		return ssh.NewPublicKey(key)
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return nil, err
	}
	return ssh.NewPublicKey(key)
}

// keyFromRFC4716 reads what PuTTYgen and ssh-keygen -e write: headers, which a backslash continues, and base64.
func keyFromRFC4716(lines []string) (key ssh.PublicKey, comment string, err error) {
	var body strings.Builder
	for line := range strings.SplitSeq(strings.ReplaceAll(strings.Join(lines, "\n"), "\\\n", ""), "\n") {
		switch header, value, isHeader := strings.Cut(line, ":"); {
		case !isHeader:
			body.WriteString(line)
		case strings.EqualFold(header, "Comment"):
			comment = strings.Trim(value, ` "`)
		}
	}
	blob, err := base64.StdEncoding.DecodeString(body.String())
	if err != nil {
		return nil, "", err
	}
	key, err = ssh.ParsePublicKey(blob)
	return key, comment, err
}
