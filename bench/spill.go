package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// spillCheck is the argument that asks for [spill]s.
const spillCheck = "spill"

// spillLimit is a fifth of the size of each input's rows, at scale 1.
const spillLimit = 512 << 20

// A spill is how gander did at one job inside the limit, and with all the memory it wanted.
type spill struct {
	Name    string  `json:"name"`
	Limited attempt `json:"limited"`
	Ample   attempt `json:"ample"`
}

func (s *settings) spillJobs(ctx context.Context) (jobs []job, err error) {
	for _, name := range []string{"spill_sort", "spill_dissolve", "spill_join"} {
		j, err := s.jobOf(ctx, workload{name: name})
		if err != nil {
			return nil, err
		}
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func (s *settings) prepareSpills(ctx context.Context) error {
	jobs, err := s.spillJobs(ctx)
	for i := 0; i < len(jobs) && err == nil; i++ {
		err = s.provideInputs(ctx, jobs[i], gander)
	}
	return err
}

func (s *settings) measureSpills(ctx context.Context) (spills []spill, err error) {
	jobs, err := s.spillJobs(ctx)
	for _, j := range jobs {
		limited, got := s.runWithin(ctx, j, spillLimit)
		ample, want := s.runWithin(ctx, j, 64*spillLimit)
		switch {
		case limited.Problem != "":
		case limited.PeakBytes > spillLimit:
			limited.Problem = "its peak is over the limit"
		case ample.Problem == "" && got != want:
			limited.Problem = "its rows differ from those with ample memory"
		}
		progress("%-17s %s; %s", j.name, limited.summary(), ample.summary())
		spills = append(spills, spill{j.name, limited, ample})
	}
	return spills, err
}

// runWithin runs a job once, and gives a hash of its output, which is text so
// that the same rows are the same bytes.
func (s *settings) runWithin(ctx context.Context, j job, bytes int) (a attempt, hash string) {
	done, err := s.commandLine(gander, j.dir, "run", j.pipeline, "--memory", fmt.Sprint(bytes), "--temp-dir", j.dir).run(ctx)
	if err == nil {
		hash, err = hashAndRemove(filepath.Join(j.dir, j.output))
	}
	if a = (attempt{Program: gander, Seconds: done.seconds, PeakBytes: done.peakBytes}); err != nil {
		a.Problem = err.Error()
	}
	return a, hash
}

func hashAndRemove(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return string(hash.Sum(nil)), errors.Join(err, file.Close(), os.Remove(path))
}

func (s spill) row() string {
	return row(s.Name, s.Limited.time(), s.Limited.memory(), s.Ample.time(), s.Ample.memory(),
		fmt.Sprintf("same rows within %d MiB", spillLimit>>20)+verdict(s.Limited.Problem+s.Ample.Problem == ""))
}
