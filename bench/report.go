package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"
)

// A report is all that one run found.
type report struct {
	Started   time.Time         `json:"started"`
	Settings  *settings         `json:"settings"`
	Hardware  string            `json:"hardware"`
	Versions  map[string]string `json:"versions"`
	Workloads []result          `json:"workloads"`
	Memory    *growth           `json:"memory,omitempty"`
	Prepared  *latency          `json:"prepared,omitempty"`
	Editor    []editTime        `json:"editor,omitempty"`
	Spills    []spill           `json:"spills,omitempty"`
}

func hardware() string {
	text := fmt.Sprintf("%d cores, %s/%s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux names the processor there
	if model := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); model != nil {
		text += ", " + string(model[1])
	}
	return text
}

func (r *report) save(path string) error {
	if path == "" {
		return nil
	}
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o600)
}

// failure lists the programs that failed and the results that differ.
func (r *report) failure() error {
	var problems []string
	note := func(name string, a *attempt) {
		if a != nil && a.Problem != "" {
			problems = append(problems, fmt.Sprintf("%s, %s: %s", name, a.Program, a.Problem))
		}
	}
	for _, w := range r.Workloads {
		for _, a := range w.Attempts {
			note(w.Name, &a)
		}
		note("copy for "+w.Name, w.Copy)
	}
	if r.Memory != nil {
		note(memoryCheck, &r.Memory.Normal)
		note(memoryCheck, &r.Memory.Tenfold)
	}
	note(preparedCheck, (*attempt)(r.Prepared))
	for _, e := range r.Editor {
		note("editing "+e.Name, &attempt{Program: gander, Problem: e.Problem})
	}
	for _, s := range r.Spills {
		note(s.Name, &s.Limited)
		note(s.Name, &s.Ample)
	}
	if problems == nil {
		return nil
	}
	return fmt.Errorf("these failed or differ:\n\n%s", strings.Join(problems, "\n\n"))
}

func (r *report) markdown() string {
	text := fmt.Sprintf("%s on %s; seed %d, scale %g.\n", r.Versions["gander"], r.Hardware, r.Settings.Seed, r.Settings.Scale)
	if len(r.Workloads) > 0 {
		text += header("Workload", "gander", "Plain copy", "Memory", "Fastest peer", "Its time", "Its memory", "Ratio", "Target", "Results", "Other peers")
		for _, w := range r.Workloads {
			text += w.row()
		}
	}
	if r.Memory != nil {
		text += header("Memory check", "1x trips", "10x trips", "Growth", "Target") + r.Memory.row()
	}
	if r.Prepared != nil {
		text += header("Prepared call", "Median", "Target") + r.Prepared.row()
	}
	if len(r.Editor) > 0 {
		text += header("Editor", "First preview", "Edit to preview", "Target")
		for _, e := range r.Editor {
			text += e.row()
		}
	}
	if len(r.Spills) > 0 {
		text += header("Larger than memory", "Limited", "Its memory", "Ample", "Its memory", "Target")
		for _, s := range r.Spills {
			text += s.row()
		}
	}
	return text
}

func (r result) row() string {
	own, peer := r.Attempts[0], r.fastestPeer()
	var name, ratio string
	target := fmt.Sprintf("%gx", r.Target)
	if peer != nil {
		name = string(peer.Program)
	}
	if peer != nil && own.Seconds > 0 {
		ratio = fmt.Sprintf("%s%.1fx", peer.bound(), peer.Seconds/own.Seconds)
		target += verdict(peer.Seconds >= r.Target*own.Seconds)
	}
	var others []string
	for _, a := range r.Attempts[1:] {
		if string(a.Program) != name {
			others = append(others, fmt.Sprint(a.Program, " ", a.time()))
		}
	}
	return row(r.Name, own.time(), r.Copy.time(), own.memory(), name, peer.time(), peer.memory(), ratio, target, r.agreement(), strings.Join(others, ", "))
}

func (r result) agreement() string {
	results := 0
	for _, a := range r.Attempts {
		switch {
		case a.Problem != "" && a.Digest != nil:
			return "**differ**"
		case a.Problem != "":
			return "**failed**"
		case a.Digest != nil:
			results++
		}
	}
	if results < 2 {
		return "not compared"
	}
	return "agree"
}

func (g *growth) row() string {
	ratio, target := "**failed**", fmt.Sprintf("at most %gx", growthTarget)
	if g.Normal.PeakBytes > 0 && g.Tenfold.PeakBytes > 0 {
		factor := float64(g.Tenfold.PeakBytes) / float64(g.Normal.PeakBytes)
		ratio, target = fmt.Sprintf("%.2fx", factor), target+verdict(factor <= growthTarget)
	}
	return row("point_join", g.Normal.memory(), g.Tenfold.memory(), ratio, target)
}

func verdict(met bool) string {
	if met {
		return ", met"
	}
	return ", **missed**"
}

func (a *attempt) summary() string { return strings.TrimSpace(a.time() + "  " + a.memory()) }

func (a *attempt) time() string {
	switch {
	case a == nil:
		return ""
	case a.Seconds == 0:
		return "failed"
	}
	return fmt.Sprintf("%s%.2f s", a.bound(), a.Seconds)
}

func (a *attempt) bound() string {
	if a.TimedOut {
		return "over "
	}
	return ""
}

func (a *attempt) memory() string {
	if a == nil || a.PeakBytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f MB", float64(a.PeakBytes)/1e6)
}

func header(titles ...string) string {
	return "\n" + row(titles...) + strings.Repeat("|---", len(titles)) + "|\n"
}

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
