package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

//go:embed pipelines/*.yaml peers/*.py
var embedded embed.FS

// A job is a pipeline file on disk. Its paths are relative to dir.
type job struct {
	name, dir, pipeline, output string
	sources                     []source
	// recipes, if any, tell the Python peers what to do: SQL for DuckDB, options for GDAL.
	recipes map[program]recipe
}

// A source is one entry of a pipeline's sources, with all its keys.
type source map[string]any

func (s source) uri() string { return fmt.Sprint(s["uri"]) }

// jobOf puts a workload's pipeline on disk.
func (s *settings) jobOf(ctx context.Context, w workload) (job, error) {
	if w.conversion != nil {
		return s.conversionJob(w.name, w.conversion)
	}
	if w.tutorial == nil {
		text, err := embedded.ReadFile("pipelines/" + w.name + ".yaml")
		if err != nil {
			return job{}, err
		}
		return s.writeJob(w.name, text)
	}
	dir := filepath.Join(s.data, w.name)
	if _, err := s.commandLine(w.tutorial.author, s.data, "tutorial", dir, "--force").run(ctx); err != nil {
		return job{}, err
	}
	return readJob(w.name, dir, w.tutorial.pipeline)
}

func (s *settings) writeJob(name string, text []byte) (job, error) {
	if err := os.WriteFile(filepath.Join(s.data, name+".yaml"), text, 0o600); err != nil {
		return job{}, err
	}
	return readJob(name, s.data, name+".yaml")
}

func readJob(name, dir, pipeline string) (job, error) {
	text, err := os.ReadFile(filepath.Join(dir, pipeline))
	if err != nil {
		return job{}, err
	}
	var config struct {
		Output    string
		Pipelines []struct{ Sources []source }
	}
	if err := yaml.Unmarshal(text, &config); err != nil {
		return job{}, fmt.Errorf("%s: %w", pipeline, err)
	}
	isFile := filepath.IsLocal(config.Output) && filepath.Ext(config.Output) != ""
	if !isFile && !isDatabase(config.Output) || len(config.Pipelines) == 0 {
		return job{}, errors.New(pipeline + " must list its pipelines, and name an output file inside its folder")
	}
	return job{name: name, dir: dir, pipeline: pipeline, output: config.Output, sources: config.Pipelines[0].Sources}, nil
}

// copyOf is a job that only copies the largest input of j to the format of its
// output: the time that no algorithm can win back.
func (s *settings) copyOf(j job) (job, error) {
	var largest source
	var size int64
	for _, input := range j.sources {
		info, err := os.Stat(filepath.Join(j.dir, input.uri()))
		if err != nil {
			return job{}, err
		}
		if info.Size() > size {
			largest, size = input, info.Size()
		}
	}
	name := "copy_" + largest.uri() + filepath.Ext(j.output)
	text, err := yaml.Marshal(map[string]any{"name": "copy", "output": "out/" + name, "pipelines": []any{map[string]any{
		"name": "copy", "sources": []source{largest}, "base": largest["id"], "mapping": []any{}, "layer": "copy",
	}}})
	if err != nil {
		return job{}, err
	}
	return s.writeJob(name, text)
}
