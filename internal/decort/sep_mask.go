package decort

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// Mask stands for a secret in a configuration.
const Mask = "********"

// No list of a configuration's fields is published, so text is hidden unless its name is known to be harmless.
var (
	secretName = regexp.MustCompile(`(?i)pass|pwd|secret|token|key|cred|private|auth|(^|_)pin`)
	plainName  = regexp.MustCompile(
		`(?i)(name|user|login|type|format|protocol|proto|model|version|mode|prefix|pool|group|` +
			`host|address|url|uri|path|port|size|limit|(^|_)ip|(^|_)id|iqn|wwn)(e?s)?$`)
)

// hides decides on a string, a number or a flag. An address may have a password before its "@" or in its query.
func hides(name string, value any) bool {
	text, isText := value.(string)
	_, isFlag := value.(bool)
	if value == nil || isFlag || value == "" {
		return false
	}
	return secretName.MatchString(name) || isText && (!plainName.MatchString(name) || strings.ContainsAny(text, "@?="))
}

// mapSecrets copies a value, with each secret replaced. All that is inside a field with a secret's name is secret.
func mapSecrets(name string, value any, replace func(secret any) any) any {
	switch value := value.(type) {
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, inner := range value {
			innerName := key
			if secretName.MatchString(name) {
				innerName = name
			}
			copied[key] = mapSecrets(innerName, inner, replace)
		}
		return copied
	case []any:
		copied := make([]any, len(value))
		for i, item := range value {
			copied[i] = mapSecrets(name, item, replace)
		}
		return copied
	}
	if hides(name, value) {
		return replace(value)
	}
	return value
}

func masked(name string, value any) any {
	return mapSecrets(name, value, func(any) any { return Mask })
}

// secretsIn sorts them, so that the same configuration always gives the same call.
func secretsIn(name string, value any) (secrets []string) {
	mapSecrets(name, value, func(secret any) any {
		secrets = append(secrets, fmt.Sprint(secret))
		return nil
	})
	slices.Sort(secrets)
	return secrets
}

// HidesText reports whether text in a field of that name would be masked.
func HidesText(field string) bool { return hides(field, "text") }

// A MaskError says where a Mask stands for no stored secret.
type MaskError struct{ Path string }

func (e MaskError) Error() string { return "no stored secret for the mask at " + e.Path }

// Unmask puts back the stored secret for each Mask, so that none is ever written. It fails with a MaskError.
func (c SEPConfig) Unmask(stored SEPConfig) (SEPConfig, error) {
	whole, err := unmask("", c.object(), stored.object(), masked("", stored.object()))
	fields, _ := whole.(map[string]any)
	return SEPConfig{fields}, err
}

// unmask takes one place in the edited configuration, in the stored one, and in the stored one as it was shown.
func unmask(path string, edited, stored, shown any) (_ any, err error) {
	if reflect.DeepEqual(edited, shown) {
		return stored, nil
	}
	switch edited := edited.(type) {
	case map[string]any:
		storedFields, _ := stored.(map[string]any)
		shownFields, _ := shown.(map[string]any)
		whole := make(map[string]any, len(edited))
		for _, key := range slices.Sorted(maps.Keys(edited)) {
			if whole[key], err = unmask(path+"."+key, edited[key], storedFields[key], shownFields[key]); err != nil {
				return nil, err
			}
		}
		return whole, nil
	case []any:
		storedItems, _ := stored.([]any)
		shownItems, _ := shown.([]any)
		whole := make([]any, len(edited))
		for i, item := range edited {
			var storedItem, shownItem any
			if at := counterpart(item, shownItems); at >= 0 {
				storedItem, shownItem = storedItems[at], shownItems[at]
			}
			if whole[i], err = unmask(fmt.Sprintf("%s[%d]", path, i), item, storedItem, shownItem); err != nil {
				return nil, err
			}
		}
		return whole, nil
	case string:
		// what is left of a mask that was typed over is no password either
		if strings.Contains(edited, Mask[:4]) && stored != edited {
			return nil, MaskError{strings.TrimPrefix(path, ".")}
		}
	}
	return edited, nil
}

// counterpart finds the only item that looks the same or has the same name, or gives -1.
// Going by position would hand one array's password to another once the list is reordered.
func counterpart(item any, shown []any) int {
	alike := func(other any) bool {
		return reflect.DeepEqual(item, other) || nameIn(item) != "" && nameIn(item) == nameIn(other)
	}
	at := slices.IndexFunc(shown, alike)
	if slices.ContainsFunc(shown[at+1:], alike) {
		return -1
	}
	return at
}

func nameIn(item any) string {
	fields, _ := item.(map[string]any)
	name, _ := fields["name"].(string)
	return name
}

// holding hides only the secrets inside a value, so that a refusal can still name the field at fault.
func (p Param) holding(secrets []string) Param { p.Holds = secrets; return p }
