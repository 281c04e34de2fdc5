package harness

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
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"decort-console/e2e/expect"
)

// oneBrowser keeps browsers from starving each other on a small machine.
var oneBrowser = make(chan struct{}, 1)

// A Tab is a page in a real browser. It finds things by their words, as a person does.
type Tab struct {
	T         *testing.T
	Ctx       context.Context
	url       string
	downloads string
}

// OpenBrowser starts a browser for the console at an address, or skips the test if none is installed.
// The test fails if a page has a script error or breaks its security policy.
func OpenBrowser(t *testing.T, address string) *Tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1360, 900),
		chromedp.Flag("lang", "en-US"),
		chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(expect.Patience),
		chromedp.ExecPath(Program(t, "chromium", "chromium-browser", "google-chrome")))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	oneBrowser <- struct{}{}
	b := &Tab{T: t, url: address, downloads: t.TempDir()}
	allocator, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	b.Ctx, _ = chromedp.NewContext(allocator)
	t.Cleanup(func() {
		_ = chromedp.Cancel(b.Ctx) // a browser that will not close is killed next
		closeBrowser()
		<-oneBrowser
	})
	expect.NoError(t, chromedp.Do(b.Ctx))
	_, err := chromedp.CallBrowser(b.Ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	expect.NoError(t, err)

	var complaints LockedBuffer
	messages := chromedp.Console(b.Ctx)
	go func() {
		for m, err := range messages {
			if err == nil && (m.IsException() || m.Source == "security") {
				fmt.Fprintln(&complaints, m.Text)
			}
		}
	}()
	t.Cleanup(func() { expect.Equal(t, "script errors and policy violations", complaints.String(), "") })
	return b
}

// InBrowser is a browser that has signed in through the SSO.
func (w *World) InBrowser(login string) *Tab {
	w.T.Helper()
	b := OpenBrowser(w.T, w.URL)
	b.Visit("/")
	b.SignIn(login)
	b.See("Overview")
	return b
}

// SignIn goes from the sign-in page through the SSO.
func (b *Tab) SignIn(login string) {
	b.T.Helper()
	b.Click("Continue with DECS3O")
	b.ClickOn(`document.querySelector("button[value=` + login + `]")`)
}

// Do runs chromedp actions.
func (b *Tab) Do(steps ...chromedp.Action[chromedp.Void]) {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.Ctx, expect.Patience)
	defer cancel()
	expect.NoError(b.T, chromedp.Do(ctx, steps...))
}

// Visit opens a path of the console.
func (b *Tab) Visit(path string) { b.T.Helper(); b.Do(chromedp.Navigate(b.url + path)) }

// finders are the functions that the expressions below use. An open panel or menu is all that can be reached.
const finders = `
	const scope = () => document.querySelector(":popover-open") ?? document.querySelector("dialog[open]") ?? document;
	const shown = (selector, root = scope()) => [...root.querySelectorAll(selector)].filter((e) => e.checkVisibility());
	const words = (e) => (e.getAttribute("aria-label") ?? e.innerText).trim().split("\n")[0].trim();
	const control = (text, root) => shown("a, button:not([aria-disabled]), summary, label, [role=option]", root).findLast((e) => words(e) === text);
	const row = (text) => shown("tr").find((e) => [...e.cells].some((cell) => cell.innerText.trim() === text));
	const field = (label) => shown("label").findLast((e) => e.innerText.replace(/optional$/, "").trim() === label)?.control;
`

// watchLeaving marks a page from the moment that another is asked for. Until that one comes the old one still answers,
// and a button that both have would be found where it no longer is when the mouse is pressed.
const watchLeaving = `
	navigation.onnavigate = (e) => { if (!e.destination.sameDocument) window.leaving = true; };
	onsubmit = (e) => { if (!e.defaultPrevented) window.leaving = true; };
	onpageshow = () => { window.leaving = false; };
`

// WaitFor evaluates an expression until it is truthy, and returns its value. It passes over a page that is still
// loading or is being left.
func WaitFor[T any](b *Tab, expression string) T {
	b.T.Helper()
	return WaitWhileLoading[T](b, `document.readyState === "complete" && !window.leaving && (`+expression+`)`)
}

// WaitWhileLoading is WaitFor in a document that need not have ended.
func WaitWhileLoading[T any](b *Tab, expression string) (value T) {
	b.T.Helper()
	ctx, cancel := context.WithTimeout(b.Ctx, expect.Patience)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		encoded, err := chromedp.Run(ctx, chromedp.Evaluate[string](
			`(() => {`+watchLeaving+finders+`const v = (`+expression+`); return v ? JSON.stringify(v) : ""})()`))
		if err == nil && encoded != "" {
			expect.NoError(b.T, json.Unmarshal([]byte(encoded), &value))
			return value
		}
	}
	text, _ := chromedp.Run(b.Ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
	b.T.Fatalf("gave up waiting for %s on %s", expression, text)
	return value
}

// Until waits until a JavaScript condition is true.
func (b *Tab) Until(condition string) { b.T.Helper(); WaitFor[bool](b, "!!("+condition+")") }

// See waits until the page shows each text.
func (b *Tab) See(texts ...string) {
	b.T.Helper()
	for _, text := range texts {
		b.Until(fmt.Sprintf("document.body.innerText.includes(%q)", text))
	}
}

// ClickOn presses the mouse on an element, once no request that would redraw the form is under way.
func (b *Tab) ClickOn(element string) {
	b.T.Helper()
	point := WaitFor[[]float64](b, `((e) => {
		if (!e || document.querySelector("form[data-sending]")) return;
		e.scrollIntoView({block: "center", inline: "nearest"});
		const box = e.getBoundingClientRect(), at = [box.x + box.width / 2, box.y + box.height / 2];
		return e.contains(document.elementFromPoint(...at)) && at;
	})(`+element+`)`)
	b.Do(chromedp.MouseClickXY(point[0], point[1]))
}

// Click presses the last link, button, label or option with these words.
func (b *Tab) Click(text string) { b.T.Helper(); b.ClickOn(fmt.Sprintf("control(%q)", text)) }

// ClickInRow presses a control in the table row that has a cell with these words.
func (b *Tab) ClickInRow(cell, text string) {
	b.T.Helper()
	b.ClickOn(fmt.Sprintf("row(%q) && control(%q, row(%[1]q))", cell, text))
}

// Fill types over the field with this label, and moves on from it.
func (b *Tab) Fill(label, text string) {
	b.T.Helper()
	b.TypeInto(label, text)
	b.Until("document.activeElement.blur() ?? true")
}

// TypeInto types over the field with this label, and stays in it.
func (b *Tab) TypeInto(label, text string) {
	b.T.Helper()
	b.ClickOn(fmt.Sprintf("field(%q)", label))
	b.Until("document.activeElement.select() ?? true")
	b.Do(chromedp.KeyEvent(text))
}

// Pick searches in a picker and takes the option with that name.
func (b *Tab) Pick(label, name string) {
	b.T.Helper()
	b.TypeInto(label, name)
	b.Until(fmt.Sprintf(`((all) => all.length && all.every((e) => words(e).includes(%q)))(
		shown("[role=option]:not([aria-disabled])"))`,
		name))
	b.Click(name)
}

// Choose takes the option of a select that starts with these words.
func (b *Tab) Choose(label, option string) {
	b.T.Helper()
	b.Until(fmt.Sprintf(`((s) => {
		const option = s && !document.querySelector("form[data-sending]") && [...s.options].find((o) => o.text.startsWith(%q));
		return option && (option.selected = true) && s.dispatchEvent(new Event("change", {bubbles: true}));
	})(field(%q))`, option, label))
}

// Confirm goes on from a form to its confirmation, and presses the button with the action's title.
func (b *Tab) Confirm(title string) {
	b.T.Helper()
	b.Click("Continue")
	b.Until(`document.querySelector("[name=_plan]")`)
	b.Click(title)
}

// Create presses the button of a form for something new, once its summary shows the steps.
func (b *Tab) Create(title string) {
	b.T.Helper()
	b.ClickOn(fmt.Sprintf(`control(%q)?.value?.startsWith("accept:") && control(%[1]q)`, title))
}

// Downloaded waits for a finished download whose name ends so, and returns its content.
func (b *Tab) Downloaded(suffix string) *strings.Reader {
	b.T.Helper()
	var content []byte
	expect.Eventually(b.T, "a download of "+suffix, func() bool {
		if files, _ := filepath.Glob(filepath.Join(b.downloads, "*"+suffix)); len(files) > 0 {
			content, _ = os.ReadFile(files[0])
		}
		return len(content) > 0
	})
	b.Do(chromedp.Evaluate[chromedp.Void]("window.leaving = false")) // the link led to a file, so the page stays
	return strings.NewReader(string(content))
}

// Search opens the search with its shortcut and types into it.
func (b *Tab) Search(text string) {
	b.T.Helper()
	b.Do(chromedp.KeyEvent("k", chromedp.KeyModifiers(kb.ModifierCtrl)), chromedp.KeyEvent(text))
}

// NewTab opens a path in another tab of the same browser. Both stay visible, as in two windows.
func (b *Tab) NewTab(path string) *Tab {
	b.T.Helper()
	next := *b
	next.Ctx, _ = chromedp.NewContext(b.Ctx)
	expect.NoError(b.T, chromedp.Do(next.Ctx))
	for _, tab := range []*Tab{b, &next} {
		_, err := chromedp.Call(tab.Ctx, emulation.SetFocusEmulationEnabled,
			emulation.SetFocusEmulationEnabledParams{Enabled: true})
		expect.NoError(b.T, err)
	}
	next.Visit(path)
	return &next
}

// Hide does what a browser with a window does when another tab comes to the front.
func (b *Tab) Hide() {
	b.T.Helper()
	b.Until(`Object.defineProperty(document, "hidden", {value: true}).dispatchEvent(new Event("visibilitychange"))`)
}
