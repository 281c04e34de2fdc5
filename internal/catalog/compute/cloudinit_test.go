package compute

import (
	"errors"
	"io"
	"maps"
	"strings"
	"testing"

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
		"ssh_authorized_keys: &keys [old]\nusers:\n- ssh_authorized_keys: *keys", "<<: {ssh_authorized_keys: [old]}",
	} {
		f.Add(seed, `ssh-ed25519 AAAA Анна: "ноутбук" #2`)
	}
	f.Fuzz(func(t *testing.T, cloudInit, key string) {
		// as the fields give them
		cloudInit, key = strings.TrimSpace(cloudInit), strings.TrimSpace(strings.ToValidUTF8(key, ""))
		merged, err := UserData(cloudInit, []string{key})
		if err != nil || cloudInit == "applied" || strings.ContainsAny(cloudInit+key, "\r\ufeff") ||
			strings.Contains(key, "\n") {
			return
		}
		if strings.HasPrefix(cloudInit, "## template:") || strings.HasPrefix(cloudInit, "#cloud-boothook") ||
			!strings.HasPrefix(merged, CloudConfigHeader+"\n") {
			t.Fatalf("%q is of another type than %q", merged, cloudInit)
		}
		before, err := onlyDocument(cloudInit)
		if err != nil {
			t.Fatalf("%q is taken, though %v", cloudInit, err)
		}
		old, _ := before[keysSetting].([]any)
		want := map[string]any{}
		maps.Copy(want, before)
		want[keysSetting] = append(old, key)
		if got, err := onlyDocument(merged); err != nil || !cmp.Equal(got, want, cmpopts.EquateNaNs()) {
			t.Fatalf("%q became %q, which reads as %v, %v; want %v", cloudInit, merged, got, err, want)
		}
	})
}
