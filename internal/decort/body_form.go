package decort

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A bodyForm reports whether a body, trimmed of space, has some form. Which form a call must have is in reply.go.
type bodyForm func(body []byte) bool

func oneOf(forms ...bodyForm) bodyForm {
	return func(body []byte) bool {
		return slices.ContainsFunc(forms, func(form bodyForm) bool { return form(body) })
	}
}

// Booleans come in any letter case, as the controller may spell them as Python does.
func isTrue(body []byte) bool  { return bytes.EqualFold(body, []byte("true")) }
func isFalse(body []byte) bool { return bytes.EqualFold(body, []byte("false")) }

func isBlank(body []byte) bool  { return string(body) == "null" || string(body) == `""` }
func isString(body []byte) bool { return bytes.HasPrefix(body, []byte(`"`)) && json.Valid(body) }
func isArray(body []byte) bool  { return bytes.HasPrefix(body, []byte("[")) && json.Valid(body) }

func isInteger(body []byte) bool {
	_, err := strconv.Atoi(unquote(body))
	return err == nil
}

func isID(body []byte) bool          { return isInteger(body) && idIn(body) > 0 }
func isArrayWithID(body []byte) bool { return isArray(body) && idIn(body) > 0 }

// isWord is a JSON string that is not a sentence.
func isWord(body []byte) bool {
	return isString(body) && !strings.ContainsFunc(unquote(body), unicode.IsSpace)
}

func isKey(body []byte) bool { return isWord(body) && !isBlank(body) }

// isGUID asks only for a word with a digit in it, since the layout of the platform's GUIDs is not confirmed.
func isGUID(body []byte) bool {
	return isWord(body) && !isInteger(body) && strings.ContainsFunc(unquote(body), unicode.IsDigit)
}

func isPage(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\ufeff \t\r\n"), []byte("<"))
}

func isNotPage(body []byte) bool { return !isPage(body) }

// fieldsOf decodes the top level of a JSON object. It is nil for anything else.
func fieldsOf(body []byte) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(body, &fields) != nil {
		return nil
	}
	return fields
}

// objectWith is a JSON object in which one of the keys, in any letter case, is not null, "" or 0.
func objectWith(keys ...string) bodyForm {
	return func(body []byte) bool {
		decoder := json.NewDecoder(bytes.NewReader(body))
		if first, _ := decoder.Token(); first != json.Delim('{') {
			return false
		}
		for value := json.RawMessage(nil); decoder.More(); {
			token, _ := decoder.Token() // after an error, the value cannot be read either
			if decoder.Decode(&value) != nil {
				return false
			}
			name, _ := token.(string)
			wanted := slices.ContainsFunc(keys, func(key string) bool { return strings.EqualFold(key, name) })
			if wanted && !isBlank(value) && string(value) != "0" {
				return json.Valid(body)
			}
		}
		return false
	}
}

// isNotice is how a gateway says in JSON that something is wrong.
var isNotice = objectWith("error", "errors", "message")

// isData is any JSON but a sentence or a notice.
func isData(body []byte) bool {
	if isString(body) {
		return isWord(body)
	}
	return json.Valid(body) && !isNotice(body)
}

// isList is a bare array, or a page of rows.
func isList(body []byte) bool { return bytes.HasPrefix(body, []byte("[")) || isPageOfRows(body) }

// isPageOfRows is {data, entryCount}. It stops where the rows begin, as they may be hundreds of megabytes.
func isPageOfRows(body []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return false
	}
	for decoder.More() {
		token, _ := decoder.Token() // after an error, the value cannot be read either
		if key, _ := token.(string); strings.EqualFold(key, "data") {
			value, _ := decoder.Token()
			return value == json.Delim('[') || value == nil && countsNoRows(body)
		}
		if decoder.Decode(new(json.RawMessage)) != nil {
			return false
		}
	}
	return false
}

func countsNoRows(body []byte) bool {
	var page struct{ EntryCount *int }
	return json.Unmarshal(body, &page) == nil && page.EntryCount != nil && *page.EntryCount == 0
}

// isListWithRecord is a list whose first row has an ID.
func isListWithRecord(body []byte) bool {
	var page struct{ Data []json.RawMessage }
	if json.Unmarshal(body, &page) != nil && json.Unmarshal(body, &page.Data) != nil {
		return false
	}
	return len(page.Data) > 0 && objectWith("id")(page.Data[0])
}

// The forms below are those of a text, which comes either bare or as a JSON string.

func isLink(body []byte) bool {
	text := unquote(body)
	return strings.Contains(text, "/") && !strings.ContainsAny(text, " \n<{")
}

func isKubeconfig(body []byte) bool {
	text := unquote(body)
	return !isPage(body) && strings.Contains(text, "clusters") && strings.Contains(text, "contexts")
}

func isSettings(body []byte) bool {
	text := []byte(unquote(body))
	return fieldsOf(text) != nil && !isNotice(text)
}

// isKeyedText is JSON in a string, YAML or lines of key=value, as against a sentence.
func isKeyedText(body []byte) bool {
	text := []byte(unquote(body))
	return !isPage(text) && !isNotice(text) && (bytes.ContainsAny(text, ":=") || bytes.HasPrefix(text, []byte("#")))
}
