package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/paulmach/orb"
	"github.com/paulmach/orb/maptile"
	"golang.org/x/sync/errgroup"
)

// editorCheck is the argument that asks for [editTime].
const editorCheck = "editor"

const (
	// typingPause is how long the page waits for the next keystroke.
	typingPause = 60 * time.Millisecond
	edits       = 9
)

// editTime is the median time from an edit until the editor's server has sent all
// that the page shows of it: problems, the table and the tiles. It includes the
// page's pause, but not its drawing. Loading is the first preview's time.
type editTime struct {
	Name    string  `json:"name"`
	Loading float64 `json:"loading_seconds"`
	Seconds float64 `json:"seconds"`
	Target  float64 `json:"target_seconds"`
	Problem string  `json:"problem,omitempty"`
}

func (l editTime) row() string {
	if l.Problem != "" {
		return row(l.Name, "", "**failed**", "")
	}
	milliseconds := func(seconds float64) string { return fmt.Sprintf("%.0f ms", seconds*1000) }
	return row(l.Name, milliseconds(l.Loading), milliseconds(l.Seconds), "under "+milliseconds(l.Target)+verdict(l.Seconds < l.Target))
}

// editedWorkloads are those whose pipelines are edited, beside the tutorial's.
func editedWorkloads() []workload {
	return slices.DeleteFunc(workloads(), func(w workload) bool {
		return !slices.Contains([]string{"point_join", "nearest", "buffer", "overlay_small"}, w.name)
	})
}

func (s *settings) prepareEditor(ctx context.Context) error {
	if err := os.MkdirAll(s.data, 0o777); err != nil {
		return err
	}
	for _, w := range editedWorkloads() {
		j, err := s.jobOf(ctx, w)
		if err == nil {
			err = s.provideInputs(ctx, j, gander)
		}
		if err != nil {
			return err
		}
	}
	_, err := s.commandLine(gander, s.data, "tutorial", editorCheck, "--force").run(ctx)
	return err
}

func (s *settings) measureEditor(ctx context.Context) (all []editTime) {
	measure := func(dir, file string, target float64) {
		progress("editing %s", file)
		l := editTime{Name: file, Target: target}
		if err := s.edit(ctx, dir, &l); err != nil {
			l.Problem = err.Error()
		}
		all = append(all, l)
	}
	for _, file := range []string{"first.yaml", "tutorial.yaml"} {
		measure(filepath.Join(s.data, editorCheck), file, 0.3)
	}
	for _, w := range editedWorkloads() {
		measure(s.data, w.name+".yaml", 1)
	}
	return all
}

// edit starts an editor, and adds to a comment in the file. The editor keeps
// sources but no results, so that costs as much as any edit of a step.
func (s *settings) edit(ctx context.Context, dir string, l *editTime) error {
	text, err := os.ReadFile(filepath.Join(dir, l.Name))
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(ctx, s.Timeout)
	defer stop()
	server := exec.CommandContext(ctx, s.gander, "serve", "--port", "0")
	server.Env, server.Stderr = append(os.Environ(), "GANDER_ROOT="+dir), os.Stderr
	server.Cancel, server.WaitDelay = func() error { return server.Process.Signal(os.Interrupt) }, 5*time.Second
	stdout, err := server.StdoutPipe()
	if err = errors.Join(err, server.Start()); err != nil {
		return err
	}
	defer func() {
		stop()
		_ = server.Wait() // reports only that it was stopped
	}()
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the editor printed no address: %w", err)
	}
	page, times := editorPage(regexp.MustCompile(`http\S+`).FindString(line)), []float64{}
	for i := range 1 + edits {
		start := time.Now()
		if err := page.show(ctx, l.Name, fmt.Sprintf("%s\n# %d\n", text, i)); err != nil {
			return err
		}
		times = append(times, (typingPause + time.Since(start)).Seconds())
	}
	l.Loading, l.Seconds = times[0], slices.Sorted(slices.Values(times[1:]))[edits/2]
	return nil
}

// editorPage is an editor's URL.
type editorPage string

// show makes the requests that the page makes after an edit.
func (p editorPage) show(ctx context.Context, name, text string) error {
	draft, _ := json.Marshal(map[string]string{"name": name, "text": text}) // texts never fail
	var requests errgroup.Group
	ask := func(path string, body []byte) {
		requests.Go(func() error {
			_, err := p.fetch(ctx, path, body)
			return err
		})
	}
	ask("check", draft)
	answer, err := p.fetch(ctx, "preview", draft)
	var preview struct {
		Rows struct {
			ID     string
			Bounds []float64
		}
	}
	if err != nil || json.Unmarshal(answer, &preview) != nil || len(preview.Rows.Bounds) != 4 {
		return errors.Join(err, fmt.Errorf("the preview has no rows to draw: %.500s", answer))
	}
	ask("previews/"+preview.Rows.ID+"/rows", nil)
	for _, t := range tilesOver(preview.Rows.Bounds) {
		ask(fmt.Sprintf("previews/%s/tiles/%d/%d/%d", preview.Rows.ID, t.Z, t.X, t.Y), nil)
	}
	return requests.Wait()
}

// tilesOver covers a box at the greatest zoom where that takes at most two tiles by two.
func tilesOver(box []float64) (tiles []maptile.Tile) {
	first, last := maptile.At(orb.Point{box[0], box[3]}, 17), maptile.At(orb.Point{box[2], box[1]}, 17)
	for last.X-first.X > 1 || last.Y-first.Y > 1 {
		first, last = first.Parent(), last.Parent()
	}
	for x := first.X; x <= last.X; x++ {
		for y := first.Y; y <= last.Y; y++ {
			tiles = append(tiles, maptile.New(x, y, first.Z))
		}
	}
	return tiles
}

func (p editorPage) fetch(ctx context.Context, path string, body []byte) ([]byte, error) {
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, string(p)+"api/"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, answer)
	}
	return answer, err
}
