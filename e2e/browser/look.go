package browser

import (
	"os"
	"path/filepath"

	"github.com/go-rod/rod/lib/proto"
)

// Screen is a size of window.
type Screen struct {
	Name          string
	Width, Height int
	Touch         bool
}

// The screens that pages are made for.
var (
	Desktop = Screen{Name: "desktop", Width: 1440, Height: 900}
	Phone   = Screen{Name: "phone", Width: 390, Height: 844, Touch: true}
)

// Theme is a system's colour scheme.
type Theme string

// The themes.
const (
	Light Theme = "light"
	Dark  Theme = "dark"
)

// Look sets the screen and the theme.
func (tab *Tab) Look(screen Screen, theme Theme) {
	tab.t.Helper()
	tab.must(tab.Page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: screen.Width, Height: screen.Height, DeviceScaleFactor: 1}))
	tab.must(proto.EmulationSetTouchEmulationEnabled{Enabled: screen.Touch}.Call(tab.Page))
	tab.must(proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{
		{Name: "prefers-color-scheme", Value: string(theme)},
		{Name: "prefers-reduced-motion", Value: "reduce"},
	}}.Call(tab.Page))
}

// Inspect fails the test if the page spills sideways or axe-core finds a serious
// fault in it, on a desktop in the light theme or a phone in the dark. If
// BDX_TEST_SHOTS names a folder, it saves a picture of each screen and theme there.
func (tab *Tab) Inspect(name string) {
	tab.t.Helper()
	for _, screen := range []Screen{Phone, Desktop} {
		for _, theme := range []Theme{Dark, Light} {
			tab.Look(screen, theme)
			label := name + "-" + screen.Name + "-" + string(theme)
			tab.screenshot(label)
			if screen.Touch == (theme == Dark) {
				tab.audit(label)
			}
		}
	}
}

func (tab *Tab) screenshot(name string) {
	tab.t.Helper()
	if dir := os.Getenv("BDX_TEST_SHOTS"); dir != "" {
		picture, err := tab.Page.Screenshot(false, nil)
		tab.must(err)
		tab.must(os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600))
	}
}

func (tab *Tab) audit(label string) {
	tab.t.Helper()
	if tab.Eval(`() => [...document.querySelectorAll("html, main, .stacks")].some(e => e.scrollWidth > e.clientWidth)`) == "true" {
		tab.t.Errorf("%s is wider than the screen", label)
	}
	path := os.Getenv("BDX_TEST_AXE")
	if path == "" {
		if os.Getenv("CI") == "true" {
			tab.t.Fatal("CI must set BDX_TEST_AXE to axe-core's axe.min.js")
		}
		tab.t.Logf("%s: accessibility is not checked, as BDX_TEST_AXE does not name axe-core's axe.min.js", label)
		return
	}
	if tab.Eval(`() => "axe" in window`) != "true" {
		axe, err := os.ReadFile(path)
		tab.must(err)
		_, err = proto.RuntimeEvaluate{Expression: string(axe)}.Call(tab.Page)
		tab.must(err)
	}
	faults := tab.Eval(`async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
		.filter(v => v.impact === "serious" || v.impact === "critical")
		.map(v => v.id + ": " + v.nodes.slice(0, 3).map(n => n.html.slice(0, 160) + " " + n.failureSummary).join("\n")).join("\n")`)
	if faults != "" {
		tab.t.Errorf("axe-core on %s:\n%s", label, faults)
	}
}
