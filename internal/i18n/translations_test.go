package i18n

import (
	"encoding/json"
	"fmt"
	"go/constant"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// usedKeys finds, by the compiler's own types, every constant in the product that is a Key.
func usedKeys(t *testing.T) map[Key]string {
	t.Helper()
	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadSyntax}, "decort-console/internal/...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("loading the packages: %v", err)
	}
	used := map[Key]string{}
	for _, p := range loaded {
		for expression, typed := range p.TypesInfo.Types {
			if typed.Value != nil && typed.Type.String() == "decort-console/internal/i18n.Key" &&
				constant.StringVal(typed.Value) != "" {
				position := p.Fset.Position(expression.Pos())
				used[Key(constant.StringVal(typed.Value))] = position.Filename[strings.LastIndex(position.Filename,
					"internal"):]
			}
		}
	}
	return used
}

var placeholder = regexp.MustCompile(`%(\[\d\])?s`)

func TestEveryTextIsTranslated(t *testing.T) {
	used := usedKeys(t)
	if len(used) < 100 {
		t.Fatalf("found only %d texts, so the search for them is broken", len(used))
	}
	var missing []string
	for key, file := range used {
		translated, ok := russian[key]
		if !ok || translated == "" {
			missing = append(missing, fmt.Sprintf("%s\t%q", file, key))
			continue
		}
		args := slices.Repeat([]any{"x"}, len(placeholder.FindAllString(string(key), -1)))
		if worded := M(key, args...).In(Russian); strings.Contains(worded, "%!") ||
			len(placeholder.FindAllString(translated, -1)) != len(args) {
			t.Errorf("%q and its translation %q take different arguments", key, translated)
		}
	}
	slices.Sort(missing)
	if len(missing) > 0 {
		t.Errorf("these have no Russian translation:\n%s", strings.Join(missing, "\n"))
	}
	for _, key := range slices.Sorted(maps.Keys(russian)) {
		if used[key] == "" {
			t.Errorf("%q is translated but not used", key)
		}
	}
}

func TestNoTextIsTranslatedTwice(t *testing.T) {
	names, _ := fs.Glob(files, "ru/*.json")
	seen := map[Key]string{}
	for _, name := range names {
		content, _ := files.ReadFile(name)
		var texts map[Key]string
		if err := json.Unmarshal(content, &texts); err != nil {
			t.Fatal(err)
		}
		for key := range texts {
			if seen[key] != "" {
				t.Errorf("%q is in both %s and %s", key, seen[key], name)
			}
			seen[key] = name
		}
	}
}
