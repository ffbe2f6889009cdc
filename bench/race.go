package main

import (
	"context"
	"fmt"
	"strings"
)

// A result is how all programs did at one workload.
type result struct {
	Name   string  `json:"name"`
	Target float64 `json:"target"`
	// Attempts has gander's first.
	Attempts []attempt `json:"attempts"`
	// Copy is gander's plain copy of the largest input.
	Copy *attempt `json:"copy,omitempty"`
}

// copyTimes spares workloads with the same input from copying it again.
type copyTimes map[string]*attempt

// race runs a workload's programs one after another, and compares their results.
func (s *settings) race(ctx context.Context, w workload, copies copyTimes) result {
	r := result{Name: w.name, Target: w.target}
	stop, err := s.serve(ctx, w.conversion)
	defer stop()
	var j job
	if err == nil {
		j, err = s.jobOf(ctx, w)
	}
	if err != nil {
		r.Attempts = []attempt{{Program: gander, Problem: err.Error()}}
		return r
	}
	for _, p := range append([]program{gander}, s.peersOf(w)...) {
		a := s.attempt(ctx, p, j)
		if a.Problem == "" && !a.TimedOut {
			if a.Digest, err = s.digestOf(ctx, j.dir, p.file(j.output), w.check); err != nil {
				a.Digest, a.Problem = nil, err.Error()
			}
		}
		progress("%-17s %-11s %s", w.name, p, a.summary())
		r.Attempts = append(r.Attempts, a)
	}
	markDisagreements(r.Attempts, w.check)
	if w.tutorial == nil && w.conversion == nil {
		r.Copy = s.timeCopy(ctx, j, copies)
	}
	return r
}

// markDisagreements compares each result with the first.
func markDisagreements(attempts []attempt, c check) {
	var first *attempt
	for i := range attempts {
		a := &attempts[i]
		if a.Digest == nil {
			continue
		}
		if first == nil {
			first = a
		} else if differences := c.differences(a.Digest, first.Digest); differences != nil {
			a.Problem = fmt.Sprintf("differs from %s: %s", first.Program, strings.Join(differences, "; "))
		}
	}
}

func (s *settings) timeCopy(ctx context.Context, of job, copies copyTimes) *attempt {
	j, err := s.copyOf(of)
	if err != nil {
		return &attempt{Program: gander, Problem: err.Error()}
	}
	if copies[j.name] == nil {
		copies[j.name] = new(s.attempt(ctx, gander, j))
	}
	return copies[j.name]
}

// fastestPeer is nil if no peer has a time. A peer counts even if its result
// differs, since the fault may be gander's.
func (r result) fastestPeer() *attempt {
	var fastest *attempt
	for _, a := range r.Attempts[1:] {
		if a.Seconds > 0 && (fastest == nil || a.Seconds < fastest.Seconds) {
			fastest = &a
		}
	}
	return fastest
}
