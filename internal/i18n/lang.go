package i18n

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"

	"golang.org/x/text/language"
)

// Lang is a language that the console speaks.
type Lang string

// The console's languages.
const (
	English Lang = "en"
	Russian Lang = "ru"
)

var matcher = language.NewMatcher([]language.Tag{language.English, language.Russian})

// Match picks a language from preferences such as a cookie and Accept-Language, strongest first.
func Match(preferences ...string) Lang {
	_, index := language.MatchStrings(matcher, preferences...)
	return []Lang{English, Russian}[index]
}

// In translates the key.
func (k Key) In(lang Lang) string {
	text, _ := k.worded(lang)
	return text
}

// worded also gives the text's language, which is English for a key with no translation.
func (k Key) worded(lang Lang) (string, Lang) {
	if lang != Russian {
		return string(k), English
	}
	if translated, ok := russian[k]; ok {
		return translated, Russian
	}
	return string(k), English
}

// The Russian text is model-translated. It is split by subject into files of one JSON object each.
//
//go:embed ru/*.json
var files embed.FS

var russian = loadRussian()

func loadRussian() map[Key]string {
	all := map[Key]string{}
	names, _ := fs.Glob(files, "ru/*.json") // the pattern is well-formed
	for _, name := range names {
		content, _ := files.ReadFile(name) // it is embedded
		if err := json.Unmarshal(content, &all); err != nil {
			panic(fmt.Sprintf("i18n: %s: %v", name, err))
		}
	}
	return all
}
