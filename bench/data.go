package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gander-geo/gander/bench/dataset"
)

// prepareInChild repeats this command with -generate, to keep this process small.
func prepareInChild(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, self, append([]string{"-generate"}, os.Args[1:]...)...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("preparing the data: %w", err)
	}
	return nil
}

// prepare fills the data folder with the scripts, and with the pipelines and
// inputs of the selected workloads.
func (s *settings) prepare(ctx context.Context, selected []workload, memory, prepared bool) error {
	if err := s.writeScripts(); err != nil {
		return err
	}
	for _, w := range selected {
		if w.tutorial != nil {
			continue
		}
		j, err := s.jobOf(ctx, w)
		if err != nil {
			return err
		}
		if err := s.provideInputs(ctx, j, append(s.peersOf(w), gander)...); err != nil {
			return err
		}
	}
	if prepared || s.Library {
		if err := s.prepareLibrary(ctx, prepared); err != nil {
			return err
		}
	}
	if !memory {
		return nil
	}
	normal, tenfold, err := s.growthJobs()
	if err != nil {
		return err
	}
	return errors.Join(s.provideInputs(ctx, normal, gander), s.provideInputs(ctx, tenfold, gander))
}

func (s *settings) writeScripts() error {
	scripts, err := fs.Sub(embedded, "peers")
	if err != nil {
		return err
	}
	dir := filepath.Join(s.data, "peers")
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.CopyFS(dir, scripts)
}

func (s *settings) provideInputs(ctx context.Context, j job, readers ...program) error {
	for _, input := range j.sources {
		if isDatabase(input.uri()) {
			input = source{"uri": databaseTable + ".parquet"}
		}
		for _, p := range readers {
			if err := s.provide(ctx, p.file(input.uri())); err != nil {
				return fmt.Errorf("%s: %w", j.name, err)
			}
		}
	}
	return nil
}

// provide makes an input unless an earlier run did. The file is written aside
// first, so that an interrupted run leaves no half of one.
func (s *settings) provide(ctx context.Context, name string) error {
	path := filepath.Join(s.data, name)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, ctx.Err())
	}
	progress("writing %s", path)
	aside, err := os.MkdirTemp(s.data, "partial-")
	if err != nil {
		return err
	}
	write := s.generateFile
	switch {
	case strings.HasPrefix(name, "spatialbench_"):
		write = s.generateSpatialBench
	case strings.HasPrefix(name, samplePrefix):
		write = s.generateSample
	case filepath.Ext(name) == ".gpkg":
		write = s.convertFromParquet
	}
	if err = write(ctx, aside, name); err == nil {
		err = moveAll(aside, s.data)
	}
	return errors.Join(err, os.RemoveAll(aside))
}

// moveAll moves a file together with its sidecars.
func moveAll(from, to string) error {
	entries, err := os.ReadDir(from)
	for _, entry := range entries {
		err = errors.Join(err, os.Rename(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
	}
	return err
}

func (s *settings) generateFile(_ context.Context, dir, name string) error {
	f, err := os.Create(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	return errors.Join(dataset.New(s.Seed, s.Scale).Write(f, name), f.Close())
}

func (s *settings) convertFromParquet(ctx context.Context, dir, name string) error {
	original := strings.TrimSuffix(name, filepath.Ext(name)) + ".parquet"
	if err := s.provide(ctx, original); err != nil {
		return err
	}
	_, err := s.peerCommand(dir, "ogr2ogr", name, filepath.Join(s.data, original), "-lco", "GEOMETRY_NAME=geom").run(ctx)
	return err
}

// generateSpatialBench runs SpatialBench's own generator, which takes no seed.
// Its buildings grow with the logarithm of the scale factor and vanish below
// 0.5, so only the trips follow -scale.
func (s *settings) generateSpatialBench(ctx context.Context, dir, name string) error {
	table, factor := "building", 1.0 // 20 k
	switch name {
	case "spatialbench_trips.parquet":
		table, factor = "trip", 0.2*s.Scale // 1.2 M
	case "spatialbench_many_buildings.parquet":
		factor = 1000 // 219 k: fewer would time little but start-up
	}
	if _, err := s.peerCommand(dir, "spatialbench-cli", "--tables", table, "--scale-factor", fmt.Sprint(factor)).run(ctx); err != nil {
		return err
	}
	return os.Rename(filepath.Join(dir, table+".parquet"), filepath.Join(dir, name))
}
