package compute

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decort-console/internal/i18n"
)

const (
	// CloudConfigHeader is the first line of cloud-init that is written in YAML.
	CloudConfigHeader = "#cloud-config"
	// scriptPath is where a guest keeps a script that was given as its cloud-init.
	scriptPath = "/usr/local/sbin/first-boot"
	// usedMarker is what the platform shows in place of used cloud-init.
	usedMarker = "applied"
)

// otherFormats are told by their first line, which to YAML is mostly a comment.
var otherFormats = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`(?i)^## *template:`), "Jinja"},
	{regexp.MustCompile(`(?i)^(content-type|mime-version):`), "MIME"},
	{regexp.MustCompile(`(?i)^(#ps1|<powershell>|<script>|rem cmd)`), "Windows"},
	{regexp.MustCompile(`(?i)^#include`), "#include"},
	{regexp.MustCompile(`(?i)^#cloud-boothook`), "#cloud-boothook"},
	{regexp.MustCompile(`(?i)^#cloud-config-`), "#cloud-config-…"},
	{regexp.MustCompile(`(?i)^#part-handler`), "#part-handler"},
	{regexp.MustCompile(`(?i)^#upstart-job`), "#upstart-job"},
}

// settingName tells a setting from a shell line with a colon in it, which is valid YAML too.
var settingName = regexp.MustCompile(`^([\w.-]+|<<)$`)

var errNotConfig = i18n.M("Use YAML with keys and values, such as a #cloud-config, or a script that starts with #!.")

func isScript(cloudInit string) bool { return strings.HasPrefix(strings.TrimSpace(cloudInit), "#!") }

func hasSetting(cloudInit, key string) bool {
	config, err := parseCloudInit(cloudInit)
	return err == nil && settingOf(config, key) != nil
}

// parseCloudInit gives the mapping that the platform needs: the one that was typed, or one that runs a script.
func parseCloudInit(typed string) (*yaml.Node, error) {
	text := strings.TrimSpace(typed)
	for _, format := range otherFormats {
		if format.start.MatchString(text) {
			return nil, i18n.M("The platform does not take this format (%s). Use a #cloud-config, or a script that starts with #!.",
				format.name)
		}
	}
	switch {
	case text == usedMarker:
		return mappingNode(), nil
	case isScript(text):
		return configThatRuns(text), nil
	}
	return parseMapping(typed)
}

func configThatRuns(script string) *yaml.Node {
	file := mappingNode(textNode("path"), textNode(scriptPath), textNode("permissions"), textNode("0700"),
		textNode("content"), textNode(script+"\n"))
	return mappingNode(textNode("write_files"), listNode(file), textNode("runcmd"),
		listNode(listNode(textNode(scriptPath))))
}

// parseMapping reads one document of keys and values. A text of comments alone is an empty one.
func parseMapping(text string) (*yaml.Node, error) {
	if err := CheckYAML(text); err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.TrimSpace(text), CloudConfigHeader) { // or it would be kept, and written twice
		_, text, _ = strings.Cut(text, CloudConfigHeader)
		_, text, _ = strings.Cut(text, "\n")
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	err := decoder.Decode(&document)
	switch {
	case errors.Is(err, io.EOF):
		return mappingNode(), nil
	case err != nil || document.Content[0].Kind != yaml.MappingNode:
		return nil, errNotConfig
	case !errors.Is(decoder.Decode(new(yaml.Node)), io.EOF):
		return nil, i18n.M("This has several documents. Join them into one.")
	case document.Decode(new(map[string]any)) != nil:
		return nil, i18n.M("A key is given twice, or is not a word.")
	}
	config := document.Content[0]
	for i := 0; i < len(config.Content); i += 2 {
		if !settingName.MatchString(config.Content[i].Value) {
			return nil, errNotConfig
		}
	}
	return config, nil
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

// UserData is what is sent for cloud-init that CloudInitField has accepted. YAML goes as it was typed.
func UserData(cloudInit string) string {
	config, err := parseCloudInit(cloudInit)
	switch {
	case err != nil || len(config.Content) == 0:
		return ""
	case isScript(cloudInit):
		return encodeConfig(config)
	}
	// The header must begin the text, so it is trimmed, unless its indent or its last line end means something.
	text := strings.TrimSpace(cloudInit)
	if trimmed, err := parseCloudInit(text); err != nil || encodeConfig(trimmed) != encodeConfig(config) {
		return encodeConfig(config)
	}
	return text
}

func encodeConfig(config *yaml.Node) string {
	encoded, _ := yaml.Marshal(config) // nodes that were parsed, or hold valid text
	return CloudConfigHeader + "\n" + string(encoded)
}

// addKeys gives SSH keys to a login under users. The platform replaces the default user, whom top-level keys are for.
func addKeys(config *yaml.Node, login string, keys []string) error {
	users, err := listSetting(config, "users")
	if err != nil {
		return err
	}
	i := slices.IndexFunc(users.Content, func(user *yaml.Node) bool {
		return cmp.Or(settingOf(user, "name"), user).Value == login
	})
	switch {
	case i < 0:
		i = len(users.Content)
		users.Content = append(users.Content, mappingNode(textNode("name"), textNode(login),
			textNode("sudo"), textNode("ALL=(ALL) NOPASSWD:ALL")))
	case users.Content[i].Kind == yaml.ScalarNode: // declared by its name alone
		users.Content[i] = mappingNode(textNode("name"), users.Content[i])
	}
	list, err := listSetting(users.Content[i], "ssh_authorized_keys")
	if err != nil {
		return err
	}
	for _, key := range keys {
		list.Content = append(list.Content, textNode(key))
	}
	return nil
}

// listSetting returns a mapping's list for a key, so that it can be added to. It makes one if there is none.
func listSetting(mapping *yaml.Node, key string) (*yaml.Node, error) {
	list := settingOf(mapping, key)
	if list == nil {
		list = listNode()
		mapping.Content = append(mapping.Content, textNode(key), list)
	}
	merges := slices.ContainsFunc(mapping.Content, func(n *yaml.Node) bool { return n.ShortTag() == "!!merge" })
	switch {
	case merges || mapping.Anchor != "" || list.Anchor != "" || list.Kind == yaml.AliasNode:
		return nil, i18n.M("YAML anchors here could give the keys to other users too. Put the keys into %s yourself.",
			key)
	case list.ShortTag() == "!!null":
		*list = *listNode()
	case list.Kind != yaml.SequenceNode:
		return nil, i18n.M("%s must be a list.", key)
	}
	return list, nil
}

// settingOf returns a mapping's value for a key, or nil.
func settingOf(mapping *yaml.Node, key string) *yaml.Node {
	for i := 0; mapping.Kind == yaml.MappingNode && i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// textNode is quoted, which keeps every space and line end.
func textNode(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text, Style: yaml.DoubleQuotedStyle}
}

func listNode(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Content: items}
}

func mappingNode(keysAndValues ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Content: keysAndValues}
}
