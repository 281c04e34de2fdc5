package compute

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decort-console/internal/form"
	"decort-console/internal/i18n"
	"decort-console/internal/resource"
)

const (
	// CloudConfigHeader is the first line of cloud-init that is written in YAML.
	CloudConfigHeader = "#cloud-config"
	keysSetting       = "ssh_authorized_keys"
)

// CloudInitFields asks for SSH keys and cloud-init, which UserData then joins.
func CloudInitFields(f *resource.Form, keys *[]string, cloudInit *string) {
	f.SSHKeys(keys, "ssh_keys", "SSH public keys").Optional().Example("ssh-ed25519 AAAA… name@host")
	f.Document(cloudInit, "cloud_init", "Cloud-init").Optional().Example(CloudConfigHeader).
		Hint("It is applied once, at creation.").
		Check(func(text string) error {
			if strings.HasPrefix(text, CloudConfigHeader) {
				return CheckYAML(text)
			}
			return nil
		})
}

// CheckYAML gives only the line of a fault, as the parser's own message may quote a secret.
func CheckYAML(text string) error {
	err := yaml.Unmarshal([]byte(text), new(yaml.Node))
	if err == nil {
		return nil
	}
	if rest, ok := strings.CutPrefix(err.Error(), "yaml: line "); ok {
		line, _, _ := strings.Cut(rest, ":")
		return i18n.M("This is not valid YAML. Look near line %s.", line)
	}
	return i18n.M("This is not valid YAML.")
}

// UserData adds SSH keys to cloud-init, since the platform has no parameter for them.
func UserData(cloudInit string, keys []string) (string, error) {
	if cloudInit == "applied" { // what the platform shows in place of used cloud-init
		cloudInit = ""
	}
	if len(keys) == 0 {
		return cloudInit, nil
	}
	config, ok := plainConfig(cloudInit)
	if !ok {
		return "", form.Invalid("cloud_init",
			"SSH keys can be added only to a #cloud-config. Put the keys in your script, or turn it into one.")
	}
	list := settingOf(config, keysSetting)
	if list.ShortTag() == "!!null" && list.Anchor == "" {
		*list = yaml.Node{Kind: yaml.SequenceNode}
	}
	switch {
	case list.Anchor != "" || list.Kind == yaml.AliasNode ||
		slices.ContainsFunc(config.Content, func(n *yaml.Node) bool { return n.ShortTag() == "!!merge" }):
		return "", form.Invalid("cloud_init",
			"YAML anchors here could give the keys to other users too. Put the keys into %s yourself.", keysSetting)
	case list.Kind != yaml.SequenceNode:
		return "", form.Invalid("cloud_init", "%s must be a list.", keysSetting)
	}
	for _, key := range keys {
		list.Content = append(list.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: key})
	}
	merged, err := yaml.Marshal(config)
	return CloudConfigHeader + "\n" + strings.TrimSpace(string(merged)), err
}

// otherFormat matches the first lines by which cloud-init tells its other formats. Most are comments to YAML.
var otherFormat = regexp.MustCompile(
	`(?i)^(#!|## *template:|#cloud-(boothook|config-)|#include|#part-handler|#upstart-job|content-type:|mime-version:)`)

// plainConfig reads cloud-init that is one mapping, with each key given once.
func plainConfig(cloudInit string) (*yaml.Node, bool) {
	body := cloudInit
	if strings.HasPrefix(body, CloudConfigHeader) {
		_, body, _ = strings.Cut(body, "\n")
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(body))
	switch err := decoder.Decode(&document); {
	case otherFormat.MatchString(cloudInit):
		return nil, false
	case errors.Is(err, io.EOF):
		return &yaml.Node{Kind: yaml.MappingNode}, true
	case err != nil || !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return nil, false
	}
	config := document.Content[0]
	return config, config.Kind == yaml.MappingNode && config.Decode(new(map[string]any)) == nil
}

// settingOf returns a mapping's value for a key, adding an empty list if there is none.
func settingOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, list)
	return list
}
