package handlers

import (
	"mime"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"unicode"

	"decort-console/internal/sheet"
)

// FuzzCSVCell allows for spreadsheets that trim a cell before they read it.
func FuzzCSVCell(f *testing.F) {
	for _, seed := range []string{"", "web-01", "=1+1", "+Сервер", "-x", "@y", "\t=1", "\r=1", "\n=1", " =1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cell := sheet.NotAFormula(text)
		if cell != text && cell != "'"+text || strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
			t.Fatalf("%q is written as %q", text, cell)
		}
	})
}

// FuzzShellWord has a shell read the word back. That shell has no PATH, and an empty directory to work in.
func FuzzShellWord(f *testing.F) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		f.Skip("there is no POSIX shell")
	}
	for _, seed := range []string{"", "it's", `'\''`, `$HOME $(echo x) "да" \ ; !! *`, "a\nb\n"} {
		f.Add(seed)
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		word := shellWord(text)
		if inside := strings.ReplaceAll(word[1:len(word)-1], `'\''`, ""); word[0] != '\'' ||
			word[len(word)-1] != '\'' || strings.Contains(inside, "'") {
			t.Fatalf("%q leaves its quotes, so it is not given to the shell", word)
		}
		if strings.Contains(text, "\x00") { // which neither JSON nor a URL has
			return
		}
		echo := exec.CommandContext(t.Context(), shell, "-c", "printf '[%s]' "+word)
		echo.Dir, echo.Env = dir, []string{"PATH=" + dir}
		if got, err := echo.Output(); string(got) != "["+text+"]" || err != nil {
			t.Fatalf("%q reaches a command as %q, %v", text, got, err)
		}
	})
}

func FuzzFileName(f *testing.F) {
	for _, seed := range []string{"shop-prod", "../a\r\nX: y", `a"; b`, "Бухгалтерия", "a\\b\u202e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		reply := httptest.NewRecorder()
		attach(reply, name+"-kubeconfig.yaml")
		header := reply.Header().Get("Content-Disposition")
		kind, params, err := mime.ParseMediaType(header)
		saved := params["filename"]
		if err != nil || kind != "attachment" || len(params) != 1 ||
			strings.ContainsFunc(header, func(r rune) bool { return r < ' ' || r > '~' }) ||
			!strings.HasSuffix(saved, "-kubeconfig.yaml") || saved[0] == '.' || strings.ContainsAny(saved, `/\:"<>`) ||
			strings.ContainsFunc(saved, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Fatalf("%q gives %q, %v", name, header, err)
		}
	})
}
