package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A program is gander or a peer. All but gander and duck soup are Python
// modules, named peers/with_NAME.py in lower case.
type program string

const (
	gander     program = "gander"
	duckSoup   program = "duck soup"
	duckDB     program = "DuckDB"
	gdal       program = "GDAL"
	geofileops program = "geofileops"
	geoPandas  program = "GeoPandas"
	pyCanopy   program = "PyCanopy"
	sedonaDB   program = "SedonaDB"
	shapely    program = "shapely"
)

// file is the name under which p reads or writes a file of a pipeline.
func (p program) file(name string) string {
	if p == geofileops { // it works only on GeoPackages
		return strings.TrimSuffix(name, filepath.Ext(name)) + ".gpkg"
	}
	return name
}

// slowSeconds is the time above which a second run is not worth the wait.
const slowSeconds = 2

// An attempt is how one program did at one job.
type attempt struct {
	Program   program `json:"program"`
	Seconds   float64 `json:"seconds"`
	PeakBytes int64   `json:"peak_bytes"`
	// TimedOut makes Seconds a lower bound.
	TimedOut bool    `json:"timed_out,omitempty"`
	Digest   *digest `json:"digest,omitempty"`
	Problem  string  `json:"problem,omitempty"`
}

// attempt keeps the best time and the highest peak of a program's runs.
func (s *settings) attempt(ctx context.Context, p program, j job) attempt {
	best := attempt{Program: p}
	for n := range s.Runs {
		done, err := s.runOnce(ctx, p, j)
		if errors.Is(err, context.DeadlineExceeded) {
			if p != gander {
				return attempt{Program: p, Seconds: s.Timeout.Seconds(), TimedOut: true}
			}
			err = fmt.Errorf("stopped after %v; -timeout gives it longer", s.Timeout)
		}
		if err != nil {
			return attempt{Program: p, Problem: err.Error()}
		}
		if n == 0 || done.seconds < best.Seconds {
			best.Seconds = done.seconds
		}
		best.PeakBytes = max(best.PeakBytes, done.peakBytes)
		if best.Seconds > slowSeconds {
			break
		}
	}
	return best
}

func (s *settings) runOnce(ctx context.Context, p program, j job) (finished, error) {
	// No run pays for replacing a result, or gets the credit for another's.
	output, err := s.clearOutput(j.dir, p.file(j.output))
	if err != nil {
		return finished{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	switch p {
	case gander:
		if s.Library {
			return command{dir: j.dir, args: []string{s.libraryProgram(), "run", j.pipeline}}.run(ctx)
		}
		return s.commandLine(p, j.dir, "run", j.pipeline).run(ctx)
	case duckSoup:
		return s.commandLine(p, j.dir, "run", j.pipeline, "--no-history").run(ctx)
	}
	done, err := s.timer(j.dir, p, j.name, output, j.recipes[p]).run(ctx)
	if err != nil {
		return done, err
	}
	done.seconds, err = strconv.ParseFloat(lastLines(done.stdout, 1), 64)
	return done, err
}

// clearOutput removes a result, and gives its full name.
func (s *settings) clearOutput(dir, name string) (string, error) {
	if isDatabase(name) {
		return name, s.database.Psql("DROP TABLE IF EXISTS " + databaseTable).Run()
	}
	output := filepath.Join(dir, name)
	return output, errors.Join(os.RemoveAll(output), os.MkdirAll(filepath.Dir(output), 0o750))
}

// timer runs a Python peer's function for a workload or, given a recipe, its function "convert".
func (s *settings) timer(dir string, p program, function, output string, r recipe) command {
	if r != nil {
		function = "convert"
	}
	return s.script(dir, "timer.py", append([]string{"with_" + strings.ToLower(string(p)), function, output}, r...)...)
}

// commandLine runs gander or duck soup, which take the same arguments.
func (s *settings) commandLine(p program, dir string, args ...string) command {
	if p == duckSoup {
		return s.peerCommand(dir, "duck-soup", args...)
	}
	return command{dir: dir, args: append([]string{s.gander}, args...)}
}

// versions names what is about to be timed.
func (s *settings) versions(ctx context.Context) (map[string]string, error) {
	own, err := s.commandLine(gander, "", "--version").run(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w\nbuild gander with `make`, or name it with -gander", err)
	}
	source, err := embedded.ReadFile("peers/versions.py")
	if err != nil {
		return nil, err
	}
	peers, err := s.peerCommand("", "python", "-c", string(source)).run(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w\ninstall the peers with `make bench`, or name their folder with -prefix", err)
	}
	versions := map[string]string{"gander": strings.TrimSpace(own.stdout)}
	return versions, json.Unmarshal([]byte(peers.stdout), &versions)
}
