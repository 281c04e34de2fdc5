package decort

import (
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

func asJSON(text string) string {
	quoted, _ := json.Marshal(text) // any string can be
	return string(quoted[1 : len(quoted)-1])
}

func TestASecretIsHiddenHoweverItIsQuoted(t *testing.T) {
	secrets := []string{
		"P@ss w+rd/9", `a"b'c\d<e`, "пароль-😀", "1%41+1=2", "p@1",
		"#cloud-config\nusers:\n  - name: op\n    passwd: $6$x/y+z",
	}
	percent := regexp.MustCompile(`%..`)
	for name, spell := range map[string]func(string) string{
		"as it is, as in a multipart body": func(s string) string { return s },
		"in a form":                        url.QueryEscape,
		"with %20":                         url.PathEscape,
		"in lower-case hex": func(s string) string {
			return percent.ReplaceAllStringFunc(url.QueryEscape(s), strings.ToLower)
		},
		"in a form twice":    func(s string) string { return url.QueryEscape(url.QueryEscape(s)) },
		"as JSON":            asJSON,
		"as JSON, in a form": func(s string) string { return url.QueryEscape(asJSON(s)) },
		"in ASCII":           func(s string) string { return strings.Trim(strconv.QuoteToASCII(s), `"`) },
	} {
		for _, secret := range secrets {
			body := `"bad request: password=` + asJSON(spell(secret)) + `&name=web"`
			if got := wordsOf([]byte(body), []string{secret}); got != "bad request: password=[hidden]&name=web" {
				t.Errorf("%q %s is reported as %q", secret, name, got)
			}
		}
	}
}

func TestWordsAroundASecretAreKept(t *testing.T) {
	secrets := []string{"P@ssw0rd!", "😀😀 key", strings.Repeat("a", 60_000)}
	for words, want := range map[string]string{
		"password=P%40ssw0... is cut":  "password=[hidden]... is cut",
		"cut in an escape: P%40ssw%3":  "cut in an escape: [hidden]%3",
		`\ud83d\ude00\ud83d\ude00 key`: "[hidden]",
		"name=web&authkey=0f3a&ram=1":  "name=web&authkey=[hidden]&ram=1",
		"{u'authkey': u'0f3a'}":        "{u'authkey': u'[hidden]'}",
		"100% of C:\\disk is in use":   "100% of C:\\disk is in use",
		"long: " + secrets[2]:          "long: [hidden]",
	} {
		if got := wordsOf([]byte(words), secrets); got != want {
			t.Errorf("%.80q is reported as %.80q, want %q", words, got, want)
		}
	}
}

func TestATaskHidesTheSecretsInsideADocument(t *testing.T) {
	began := call("sep/create").with(arg("config", `{"password": "P@ssw0rd"}`).holding([]string{"P@ssw0rd"}))
	task := Task{Error: "P@ssw0rd", Stage: "P%40ssw0rd", Log: []string{"sent P%40ssw0rd"}}.WithoutSecretsOf(began)
	if got := task.Error + ", " + task.Stage + ", " + task.Log[0]; got != "[hidden], [hidden], sent [hidden]" {
		t.Errorf("the task says %q", got)
	}
}
