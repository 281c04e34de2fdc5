package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// oneBrowser keeps browsers from starving each other on a small machine.
var oneBrowser = make(chan struct{}, 1)

// A tab is a page in a real browser. It finds things by their words, as a person does.
type tab struct {
	t         *testing.T
	ctx       context.Context
	url       string
	downloads string
}

func openBrowser(t *testing.T, address string) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1360, 900), chromedp.Flag("lang", "en-US"),
		chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(patience),
		chromedp.ExecPath(program(t, "chromium", "chromium-browser", "google-chrome")))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	oneBrowser <- struct{}{}
	b := &tab{t: t, url: address, downloads: t.TempDir()}
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	b.ctx, _ = chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.ctx) // a browser that will not close is killed next
		closeBrowser()
		<-oneBrowser
	})
	must(t, chromedp.Do(b.ctx))
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	must(t, err)

	var complaints lockedBuffer
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				fmt.Fprintln(&complaints, m.Text)
			}
		}
	}()
	t.Cleanup(func() { equal(t, "script errors and policy violations", complaints.String(), "") })
	return b
}

// inBrowser is a browser that has signed in through the SSO.
func (w *world) inBrowser(login string) *tab {
	w.t.Helper()
	b := openBrowser(w.t, w.url)
	b.visit("/")
	b.signIn(login)
	b.see("Overview")
	return b
}

func (b *tab) signIn(login string) {
	b.t.Helper()
	b.click("Continue with DECS3O")
	b.clickOn(`document.querySelector("button[value=` + login + `]")`)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func (b *tab) visit(path string) { b.t.Helper(); b.do(chromedp.Navigate(b.url + path)) }

// finders are the functions that the expressions below use. An open panel or menu is all that can be reached.
const finders = `
	const scope = () => document.querySelector(":popover-open") ?? document.querySelector("dialog[open]") ?? document;
	const shown = (selector, root = scope()) => [...root.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const words = (e) => (e.getAttribute("aria-label") ?? e.innerText).trim().split("\n")[0].trim();
	const control = (text, root) => shown("a, button:not([aria-disabled]), summary, label, [role=option]", root).findLast((e) => words(e) === text);
	const row = (text) => shown("tr").find((e) => [...e.cells].some((cell) => cell.innerText.trim() === text));
	const field = (label) => shown("label").findLast((e) => e.innerText.replace(/optional$/, "").trim() === label)?.control;
`

// waitFor evaluates an expression until it is truthy, across any navigation, and returns its value.
func waitFor[T any](b *tab, expression string) (value T) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		encoded, err := chromedp.Run(ctx, chromedp.Evaluate[string](
			`(() => {`+finders+`if (document.readyState !== "complete") return ""; const v = (`+expression+`); return v ? JSON.stringify(v) : ""})()`))
		if err == nil && encoded != "" {
			must(b.t, json.Unmarshal([]byte(encoded), &value))
			return value
		}
	}
	text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
	b.t.Fatalf("gave up waiting for %s on %s", expression, text)
	return value
}

func (b *tab) until(condition string) { b.t.Helper(); waitFor[bool](b, "!!("+condition+")") }

// see waits until the page shows each text.
func (b *tab) see(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// clickOn presses the mouse on an element, once no request that would redraw the form is under way.
func (b *tab) clickOn(element string) {
	b.t.Helper()
	point := waitFor[[]float64](b, `((e) => {
		if (!e || document.querySelector("form[data-sending]")) return;
		e.scrollIntoView({block: "center", inline: "nearest"});
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...at)) && at;
	})(`+element+`)`)
	b.do(chromedp.MouseClickXY(point[0], point[1]))
}

// click presses the last link, button, label or option with these words.
func (b *tab) click(text string) { b.t.Helper(); b.clickOn(fmt.Sprintf("control(%q)", text)) }

// clickInRow presses a control in the table row that has a cell with these words.
func (b *tab) clickInRow(cell, text string) {
	b.t.Helper()
	b.clickOn(fmt.Sprintf("row(%q) && control(%q, row(%[1]q))", cell, text))
}

// fill types over the field with this label, and moves on from it.
func (b *tab) fill(label, text string) {
	b.t.Helper()
	b.typeInto(label, text)
	b.until("document.activeElement.blur() ?? true")
}

func (b *tab) typeInto(label, text string) {
	b.t.Helper()
	b.clickOn(fmt.Sprintf("field(%q)", label))
	b.until("document.activeElement.select() ?? true")
	b.do(chromedp.KeyEvent(text))
}

// pick searches in a picker and takes the option with that name.
func (b *tab) pick(label, name string) {
	b.t.Helper()
	b.typeInto(label, name)
	b.until(fmt.Sprintf(`shown("[role=option]").length && shown("[role=option]").every((e) => words(e).includes(%q))`, name))
	b.click(name)
}

// choose takes the option of a select that starts with these words.
func (b *tab) choose(label, option string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`((s) => {
		const option = s && !document.querySelector("form[data-sending]") && [...s.options].find((o) => o.text.startsWith(%q));
		return option && (option.selected = true) && s.dispatchEvent(new Event("change", {bubbles: true}));
	})(field(%q))`, option, label))
}

// confirm goes on from a form to its confirmation, and presses the button with the action's title.
func (b *tab) confirm(title string) {
	b.t.Helper()
	b.click("Continue")
	b.until(`document.querySelector("[name=_plan]")`)
	b.click(title)
}

// downloaded waits for a finished download whose name ends so, and returns its content.
func (b *tab) downloaded(suffix string) *strings.Reader {
	b.t.Helper()
	var content []byte
	eventually(b.t, "a download of "+suffix, func() bool {
		if files, _ := filepath.Glob(filepath.Join(b.downloads, "*"+suffix)); len(files) > 0 {
			content, _ = os.ReadFile(files[0])
		}
		return len(content) > 0
	})
	return strings.NewReader(string(content))
}
