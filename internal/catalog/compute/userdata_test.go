package compute

import (
	"errors"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"go.yaml.in/yaml/v3"
)

// onlyDocument reads YAML as cloud-init does, to which a second document is an error.
func onlyDocument(text string) (map[string]any, error) {
	settings, decoder := map[string]any{}, yaml.NewDecoder(strings.NewReader(text))
	if err := decoder.Decode(&settings); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) {
		return nil, errors.New("there is more than one document")
	}
	return settings, nil
}

// FuzzUserData shows that adding a key to cloud-init changes nothing else in it.
func FuzzUserData(f *testing.F) {
	for _, seed := range []string{
		"", "#cloud-config", "#cloud-config\nssh_authorized_keys: [old]\nruncmd:\n- |\n  echo 'a: b'\n",
		`{"hostname": "web", "mode": 0644}`,
		"#cloud-config\nssh_authorized_keys:", "#!/bin/sh\ntrue", "#cloud-config\na: 1\n---\nb: 2",
		"#cloud-config mine\na: 1",
		"## template: jinja\n#cloud-config\nhostname: '{{ v1.region }}'", "#cloud-boothook\necho a: b",
		"users: &all [old]\nothers: *all", "<<: {users: [old]}", "users: [default, {name: ops}]", "users:",
	} {
		f.Add(seed, `ssh-ed25519 AAAA Анна: "ноутбук" #2`)
	}
	f.Fuzz(func(t *testing.T, cloudInit, key string) {
		// as the fields give them
		cloudInit, key = strings.TrimSpace(cloudInit), strings.TrimSpace(strings.ToValidUTF8(key, ""))
		merged, err := Guest{keys: []string{key}, typedLogin: "fuzzed.login", cloudInit: cloudInit}.UserData()
		if err != nil || cloudInit == usedMarker || strings.ContainsAny(cloudInit+key, "\r\ufeff") ||
			!utf8.ValidString(cloudInit) || strings.Contains(cloudInit, "fuzzed.login") {
			return
		}
		want, err := onlyDocument(cloudInit)
		if isScript(cloudInit) {
			want = map[string]any{"runcmd": []any{[]any{scriptPath}},
				"write_files": []any{map[string]any{"path": scriptPath, "permissions": "0700",
					"content": cloudInit + "\n"}}}
		} else if err != nil || strings.HasPrefix(cloudInit, "## template:") ||
			strings.HasPrefix(cloudInit, "#cloud-boothook") {
			t.Fatalf("%q is taken, though it is no plain mapping: %v", cloudInit, err)
		}
		old, _ := want["users"].([]any)
		want["users"] = append(old,
			map[string]any{"name": "fuzzed.login", "sudo": "ALL=(ALL) NOPASSWD:ALL", "ssh_authorized_keys": []any{key}})
		if got, err := onlyDocument(merged); err != nil || !cmp.Equal(got, want, cmpopts.EquateNaNs()) {
			t.Fatalf("%q became %q, which reads as %v, %v; want %v", cloudInit, merged, got, err, want)
		}
	})
}
