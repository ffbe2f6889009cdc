package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The lines between which a page holds its tables.
const (
	resultsStart = "<!-- results -->\n"
	resultsEnd   = "<!-- end of results -->\n"
)

// publish takes a page and the files of saved reports.
func publish(args []string) error {
	if len(args) < 2 || filepath.Ext(args[0]) != ".md" {
		return errors.New("publish takes a Markdown page, then the files that -json saved")
	}
	page := args[0]
	r, err := mergeReports(args[1:])
	if err != nil {
		return err
	}
	old, err := os.ReadFile(page)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	image := "images/" + strings.TrimSuffix(filepath.Base(page), ".md") + ".svg"
	results := fmt.Sprintf("![How many times as fast as the fastest peer gander is, beside each target](%s)\n\n%s\nVersions: %s.\n", image, r.markdown(), r.versionList())
	before, rest, _ := strings.Cut(string(old), resultsStart)
	_, after, closed := strings.Cut(rest, resultsEnd)
	if rest != "" && !closed {
		return fmt.Errorf("%s lacks the line %s", page, strings.TrimSpace(resultsEnd))
	}
	image = filepath.Join(filepath.Dir(page), image)
	return errors.Join(
		os.MkdirAll(filepath.Dir(image), 0o750),
		os.WriteFile(image, []byte(r.chart()), 0o600),
		os.WriteFile(page, []byte(before+resultsStart+results+resultsEnd+after), 0o600),
		r.failure())
}

// mergeReports lets a later file's workload replace an earlier one's.
func mergeReports(files []string) (*report, error) {
	merged, latest := &report{}, map[string]result{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		before := *merged
		merged.Settings, merged.Workloads = nil, nil // all else is kept unless this file has it
		if err := json.Unmarshal(text, merged); err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if merged.Settings == nil {
			return nil, fmt.Errorf("%s was not saved by -json", file)
		}
		if a, b := before.Settings, merged.Settings; a != nil && (a.Seed != b.Seed || a.Scale != b.Scale || before.Hardware != merged.Hardware) {
			return nil, fmt.Errorf("%s has another seed, scale or machine than %s", file, files[0])
		}
		for _, w := range merged.Workloads {
			latest[w.Name] = w
		}
	}
	merged.Workloads = nil
	for _, w := range workloads() {
		if r, ok := latest[w.name]; ok {
			merged.Workloads = append(merged.Workloads, r)
		}
	}
	return merged, nil
}

func (r *report) versionList() string {
	var list []string
	for _, name := range slices.Sorted(maps.Keys(r.Versions)) {
		list = append(list, name+" "+strings.TrimPrefix(r.Versions[name], name+" "))
	}
	return strings.Join(list, ", ")
}

// chart draws a bar for each ratio and a tick for its target, on a scale of logarithms.
func (r *report) chart() string {
	const left, plot, top, pitch, lowest, highest = 150.0, 520.0, 58, 18, 0.5, 200.0
	x := func(ratio float64) float64 {
		return left + plot*math.Log(min(highest, max(lowest, ratio))/lowest)/math.Log(highest/lowest)
	}
	var bars, grid strings.Builder
	y := top
	for _, w := range r.Workloads {
		own, peer := w.Attempts[0], w.fastestPeer()
		if peer == nil || own.Seconds == 0 {
			continue
		}
		ratio, colour := peer.Seconds/own.Seconds, "#2a7f9e"
		if ratio < w.Target {
			colour = "#d9822b"
		}
		fmt.Fprintf(&bars, `<text x="%g" y="%d" text-anchor="end">%s</text>`, left-8, y+10, html.EscapeString(w.Name))
		fmt.Fprintf(&bars, `<path d="M%.1f %dH%.1f" stroke="%s" stroke-width="11"/>`, x(1), y+6, x(ratio), colour)
		fmt.Fprintf(&bars, `<path d="M%.1f %dv16" stroke="#222" stroke-width="2"/>`, x(w.Target), y-2)
		fmt.Fprintf(&bars, `<text x="%.1f" y="%d">%s%.1fx <tspan fill="#777">%s</tspan></text>`+"\n",
			x(max(ratio, w.Target))+6, y+10, peer.bound(), ratio, html.EscapeString(string(peer.Program)))
		y += pitch
	}
	for _, ratio := range []float64{1, 2, 5, 10, 20, 50, 100} {
		fmt.Fprintf(&grid, `<path d="M%.1f %dV%d" stroke="#ddd"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#777">%gx</text>`+"\n", x(ratio), top-6, y, top-11, ratio)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 %d" font-family="sans-serif" font-size="12" fill="#222">
<rect width="100%%" height="100%%" fill="#fff"/>
<text x="%g" y="22" font-size="14">Times as fast as the fastest peer <tspan font-size="12" fill="#777">(the tick is the target; orange misses it)</tspan></text>
%s%s</svg>
`, y+10, left, &grid, &bars)
}
