package editor

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience is long for the sake of busy machines: nothing waits it out unless it fails.
const patience = time.Minute

// browser is headless Chromium on the editor's page.
type browser struct {
	*fixture
	ctx context.Context
}

func (f *fixture) browse() *browser {
	path, err := exec.LookPath("chromium")
	if err != nil {
		f.Skip("install chromium to test the editor's page")
	}
	if !HasPage() {
		f.Skip("the editor's page is not built: run make test")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.WindowSize(1280, 900), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), // nothing leaves the machine
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("enable-unsafe-swiftshader", true),
	})
	ctx, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	f.Cleanup(stopProcess)
	f.Cleanup(closeTab)
	b := &browser{f, ctx}
	b.do(chromedp.Navigate(f.url))
	b.waitFor(".toolbar")
	return b
}

func (b *browser) do(action chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, action))
}

// evaluate calls a JavaScript function.
func evaluate[T any](b *browser, function string, args ...any) T {
	b.Helper()
	list, _ := json.Marshal(args)
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf("(%s)(...%s ?? [])", function, list)))
	b.must(err)
	return value
}

// until waits for a JavaScript function to give true.
func (b *browser) until(function string, args ...any) {
	b.Helper()
	for start := time.Now(); !evaluate[bool](b, function, args...); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > patience {
			b.Fatalf("waited in vain for %q; the page says:\n%s", args, evaluate[string](b, "() => document.body.innerText"))
		}
	}
}

// find is the JavaScript for the first element that matches s and holds the text t.
const find = "[...document.querySelectorAll(s)].find((e) => e.textContent.includes(t))"

func (b *browser) waitFor(selector string, text ...string) {
	b.Helper()
	b.until("(s, t) => !!"+find, selector, strings.Join(text, ""))
}

// centreOf waits until a click would hit the element: a tooltip, for one, starts off the screen.
func (b *browser) centreOf(selector string, text ...string) (x, y float64) {
	b.Helper()
	b.until(`(s, t) => {
		const e = `+find+`;
		if (!e) return false;
		e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect();
		window.centre = [r.x + r.width / 2, r.y + r.height / 2];
		return e.contains(document.elementFromPoint(...window.centre));
	}`, selector, strings.Join(text, ""))
	at := evaluate[[]float64](b, "() => window.centre")
	return at[0], at[1]
}

func (b *browser) click(selector string, text ...string) {
	b.Helper()
	b.do(chromedp.MouseClickXY(b.centreOf(selector, text...)))
}

func (b *browser) press(keys string, modifiers ...chromedp.Modifier) {
	b.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (b *browser) paste(text string) {
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	b.must(err)
}

// choose picks an option, once the list with this label offers it.
func (b *browser) choose(label, value string) {
	b.Helper()
	b.until(`(label, value) => {
		const list = document.querySelector('select[aria-label="' + label + '"]');
		if (![...list?.options ?? []].some((option) => option.value === value)) return false;
		list.value = value;
		return list.dispatchEvent(new Event("change", {bubbles: true}));
	}`, label, value)
}

// drop drags a file from the desktop onto the page.
func (b *browser) drop(path string) {
	x, y := b.centreOf(".canvas")
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		_, err := chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: x, Y: y, Data: data})
		b.must(err)
	}
}

func (b *browser) waitForMap(features int) {
	b.Helper()
	b.waitFor(fmt.Sprintf(`[aria-label="Map with %d features in view"]`, features))
}

// waitForTable takes the rows as cells with commas between them.
func (b *browser) waitForTable(rows ...string) {
	b.Helper()
	b.until(`(want) => want === [...document.querySelectorAll(".data tbody tr")]
		.map((row) => [...row.cells].slice(0, -1).map((cell) => cell.textContent).join()).join(" ")`, strings.Join(rows, " "))
}

// tabTo presses Tab until the control with this label or text has the focus.
func (b *browser) tabTo(label string) {
	b.Helper()
	const mostControls = 100
	for range mostControls {
		if evaluate[string](b, "() => document.activeElement.ariaLabel ?? document.activeElement.textContent") == label {
			return
		}
		b.press(kb.Tab)
	}
	b.Fatalf("Tab does not reach %q", label)
}
