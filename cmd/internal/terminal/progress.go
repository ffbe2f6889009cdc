package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/gander-geo/gander/engine"
)

const (
	// A run that ends sooner than these shows no bars, or no lines.
	barDelay, lineInterval = 300 * time.Millisecond, 10 * time.Second
	barWidth               = 16
)

// Progress shows a run as it goes: as bars on a terminal, elsewhere as a line now and then.
type Progress struct {
	screen   *Screen
	drawn    int           // lines of bars on the screen
	lastLine time.Duration // into the run
	// idle is, for each source, the last time that it was seen with no rows.
	idle map[[2]int]time.Duration
}

// Progress starts to show a run. The caller clears it before writing anything else.
func (s *Screen) Progress() *Progress { return &Progress{screen: s, idle: map[[2]int]time.Duration{}} }

// Clear takes the bars off the screen, until the next update.
func (p *Progress) Clear() { p.screen.write(p.erase()) }

func (p *Progress) erase() (codes string) {
	if p.drawn > 0 {
		codes = fmt.Sprintf("\r\x1b[%dA\x1b[J", p.drawn)
	}
	p.drawn = 0
	return codes
}

// Update shows the counts so far.
func (p *Progress) Update(report *engine.Report) {
	title, sources := p.observe(report)
	switch {
	case p.screen.size != nil && report.Duration >= barDelay:
		p.draw(title, sources)
	case p.screen.size == nil && report.Duration >= p.lastLine+lineInterval:
		p.lastLine = report.Duration
		for _, source := range sources {
			title += "; " + source.label + ": " + source.figures()
		}
		p.screen.Linef(Plain, "%s", title)
	}
}

func (p *Progress) draw(title string, sources []reading) {
	columns, height := p.screen.size()
	sources = sources[max(len(sources)-max(height-2, 0), 0):]
	// No line may wrap, or erasing would miss a part of it.
	frame := p.erase() + p.screen.paint(Bold, cut(escape(title), columns-1)) + "\n"
	for _, source := range sources {
		line := fmt.Sprintf("  %s %s  %s", source.bar(), escape(source.label), source.figures())
		frame += p.screen.paint(cyan, cut(line, columns-1)) + "\n"
	}
	p.drawn = 1 + len(sources)
	p.screen.write(frame)
}

// observe describes the last pipeline that has started.
func (p *Progress) observe(report *engine.Report) (title string, sources []reading) {
	title = "opening the sources"
	for i, pipeline := range report.Pipelines {
		var started []reading
		for j, step := range pipeline.Steps {
			if key := [2]int{i, j}; step.In == 0 {
				p.idle[key] = report.Duration
			} else if step.Reads == nil {
				started = append(started, reading{step.Source, step.In, step.Expected, report.Duration - p.idle[key]})
			}
		}
		if i == 0 || started != nil {
			title, sources = activity(pipeline), started
			if len(report.Pipelines) > 1 {
				title = fmt.Sprintf("%s (%d of %d): %s", pipeline.Name, i+1, len(report.Pipelines), title)
			}
		}
	}
	return fmt.Sprintf("[%s] %s", report.Duration.Truncate(time.Second), title), sources
}

// activity names the step that holds the rows back, or else counts those written.
func activity(pipeline engine.PipelineReport) string {
	var written int64
	for _, layer := range pipeline.Layers {
		written += layer.Out
	}
	at := slices.IndexFunc(pipeline.Steps, func(s engine.StepReport) bool { return s.In > 0 && s.Out+s.Dropped+s.Rejected == 0 })
	if at >= 0 && written == 0 {
		return pipeline.Steps[at].Label
	}
	return Plural(written, "row") + " written"
}

// reading is how far a source has come. Expected is a guess, and 0 if there is none.
type reading struct {
	label          string
	rows, expected int64
	elapsed        time.Duration
}

func (r reading) bar() string {
	if r.expected == 0 {
		return strings.Repeat("·", barWidth)
	}
	full := int(min(r.rows, r.expected) * barWidth / r.expected)
	return strings.Repeat("█", full) + strings.Repeat("░", barWidth-full)
}

func (r reading) figures() string {
	if r.rows == r.expected || r.elapsed <= 0 {
		return Plural(r.rows, "row")
	}
	rate := float64(r.rows) / r.elapsed.Seconds()
	speed := strings.ReplaceAll(humanize.SIWithDigits(rate, 1, ""), " ", "") + "/s"
	if rate < 1 {
		speed = fmt.Sprintf("%.2f/s", rate)
	}
	if r.rows > r.expected {
		return fmt.Sprintf("%s, %s", Plural(r.rows, "row"), speed)
	}
	left := time.Duration(float64(r.expected-r.rows)/rate+1) * time.Second
	return fmt.Sprintf("%d%% of %s, %s, %s left", r.rows*100/r.expected, Plural(r.expected, "row"), speed, left)
}
