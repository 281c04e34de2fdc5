package decort

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// GridSettings is a JSON object of no known shape. Its secrets leave it only in the call that stores it again.
type GridSettings struct{ object jsonObject }

type jsonObject = map[string]json.RawMessage

// A GridSetting is one value in GridSettings, however deep.
type GridSetting struct {
	Path []string
	// Value is JSON. It is absent from a Secret.
	Value  json.RawMessage
	Secret bool
	// IsText is known of a Secret too.
	IsText bool
}

// Name joins the setting's path with dots.
func (s GridSetting) Name() string { return strings.Join(s.Path, ".") }

// Nothing says which settings are secret, so these err on the side of hiding.
var (
	secretWord = regexp.MustCompile(
		`(?i)pass|pwd|secret|token|key|credential|auth|private|jwt|salt|cookie|licen[cs]e|webhook|dsn`)
	secretText = regexp.MustCompile(
		`(?i)://[^/\s]*@|PRIVATE KEY|\beyJ[\w-]{8,}|(pass\w*|pwd|secret|token|key)\\?"?\s*[=:]`)
	maskedText = regexp.MustCompile(`"(\*{3,}|•{3,})"|:\*{3,}@`)
)

// GridSettings reads a grid's settings. It came with API 4.2.
func (c *Client) GridSettings(ctx context.Context, id ID) (GridSettings, error) {
	request := call("grid/getSettings").with(arg("grid_id", id))
	text, err := c.text(ctx, request)
	if err != nil {
		return GridSettings{}, err
	}
	var settings GridSettings
	err = decode(request.Endpoint(c.mode), []byte(text), &settings.object)
	return settings, err
}

// walkSettings visits, in order of name, each value that is not an object.
func walkSettings(object jsonObject, path []string, visit func(GridSetting, json.RawMessage)) {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		value, setting := object[key], GridSetting{Path: append(slices.Clip(path), key)}
		var inner jsonObject
		if json.Unmarshal(value, &inner) == nil && len(inner) > 0 {
			walkSettings(inner, setting.Path, visit)
			continue
		}
		isFlag := string(value) == "true" || string(value) == "false"
		setting.Secret = !isFlag && (secretWord.MatchString(setting.Name()) || secretText.Match(value))
		setting.IsText = bytes.HasPrefix(value, []byte(`"`))
		if !setting.Secret {
			setting.Value = value
		}
		visit(setting, value)
	}
}

// List returns every setting, in order of name.
func (s GridSettings) List() (list []GridSetting) {
	walkSettings(s.object, nil, func(setting GridSetting, _ json.RawMessage) { list = append(list, setting) })
	return list
}

// IsMask reports whether text is what stands in for a secret, and not a secret.
func IsMask(text string) bool { return maskedText.MatchString(`"` + text + `"`) }

// Masked names a setting that the controller itself has masked, or "". Storing such settings would store the mask.
func (s GridSettings) Masked() (name string) {
	walkSettings(s.object, nil, func(setting GridSetting, value json.RawMessage) {
		if maskedText.Match(value) {
			name = setting.Name()
		}
	})
	return name
}

// With returns the settings with the value at one path replaced.
func (s GridSettings) With(path []string, value json.RawMessage) GridSettings {
	object := maps.Clone(s.object)
	if len(path) > 1 {
		var inner GridSettings
		_ = json.Unmarshal(object[path[0]], &inner.object) // the path came from List
		value = inner.With(path[1:], value).encoded()
	}
	object[path[0]] = value
	return GridSettings{object}
}

func (s GridSettings) encoded() json.RawMessage {
	encoded, _ := json.Marshal(s.object) // it was decoded from JSON
	return encoded
}

// Has reports whether the setting at a path has a value.
func (s GridSettings) Has(path []string, want json.RawMessage) (has bool) {
	walkSettings(s.object, nil, func(setting GridSetting, value json.RawMessage) {
		has = has || slices.Equal(setting.Path, path) && sameJSON(value, want)
	})
	return has
}

func sameJSON(a, b json.RawMessage) bool {
	var x, y any
	return json.Unmarshal(a, &x) == nil && json.Unmarshal(b, &y) == nil && reflect.DeepEqual(x, y)
}

// StoreGridSettings overwrites all of a grid's settings, so it must be given all that were read.
func StoreGridSettings(g Grid, s GridSettings) Call {
	document := arg("settings", string(s.encoded())).secret()
	walkSettings(s.object, nil, func(setting GridSetting, value json.RawMessage) {
		if setting.Secret && setting.IsText {
			document.Holds = append(document.Holds, unquote(value))
		}
	})
	return call("grid/changeSettings").with(arg("id", g.ID), document)
}

// A SettingIs is a value that a setting should have.
type SettingIs struct {
	Path  []string
	Value json.RawMessage
}

// GridSet is the check that a grid's setting has a value.
var GridSet = check("grid.setting", (*Client).GridSettings, func(s GridSettings, want SettingIs) bool {
	return s.Has(want.Path, want.Value)
})
