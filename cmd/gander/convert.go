package main

import (
	"cmp"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/step"
)

// conversion is what convert's flags ask for.
type conversion struct {
	source  engine.Source
	crs     string
	isTable bool
}

func newConvertCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "convert IN OUT", Short: "Copy a file to another format or CRS", Args: needs("a file to read", "a file to write"),
		Long: "Copy every layer of IN to OUT, whose suffix picks the format. As in a pipeline,\n" +
			"invalid shapes are repaired, and OUT is replaced. A table's geometry is taken\nfrom the columns that inspect guesses.",
		Example: `  gander convert roads.shp roads.gpkg
  gander convert city.gpkg parks.geojson --layer parks --crs EPSG:4326
  gander convert stops.csv stops.parquet --where "zone = 'A'"`,
	}
	r, c := newRunner(cmd, readingFlags(cmd)), conversion{}
	sourceFlags(cmd, &c.source)
	cmd.Flags().StringVar(&c.crs, "crs", "", "the `CRS` to write in, such as EPSG:4326 (default the input's)")
	cmd.Flags().StringVar((*string)(&c.source.Where), "where", "", "keep the rows for which this `SQL` is true")
	cmd.Flags().BoolVar(&c.isTable, "no-geometry", false, "read it as a plain table")
	cmd.Flags().BoolVar(&r.options.Strict, "strict", false, "fail on any warning")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		// With a cache, what was fetched or scanned to list the layers serves the run.
		r.options.Cache = engine.NewCache(0)
		defer r.options.Cache.Close()
		pipeline, err := c.build(r, e, args[0], args[1])
		if err != nil {
			return r.finish(out, nil, err)
		}
		warn := r.options.OnWarning
		r.options.OnWarning = func(d *engine.Diagnostic) { warn(d.Unplaced()) }
		report, err := r.run(pipeline)
		if err != nil {
			err = terminal.Diagnostics(err).Unplaced()
		}
		report.Warnings = report.Warnings.Unplaced()
		return r.finish(out, report, err)
	})
	return cmd
}

// build makes a pipeline of each layer.
func (c conversion) build(r *runner, e *engine.Engine, from, to string) (*engine.Pipeline, error) {
	if c.source.URI = engine.Literal(from); c.isTable {
		c.source.Geometry = new(false)
	}
	look, silent := engine.InspectOptions{Source: c.source, Quick: true}, *r.options
	look.Where, silent.OnWarning, silent.Strict = "", nil, false
	dataset, err := e.Inspect(r.cmd.Context(), silent, look)
	if err != nil {
		return nil, err
	}
	file := engine.File{Output: engine.Literal(to), Header: engine.Header{Name: "convert"}}
	for _, layer := range dataset.Layers {
		name, source := cmp.Or(layer.Name, stemOf(from)), c.source
		if source.ID = name; len(dataset.Layers) > 1 {
			source.Layer = layer.Name
		}
		if layer.Guess.Apply(&source); layer.Guess != nil && !*r.quiet {
			layer.Guess.CRS = string(source.CRS)
			terminal.New(r.cmd.ErrOrStderr()).Linef(terminal.Plain, "Taking %s", describeGuess(layer.Guess))
		}
		job := engine.Job{Name: name, Flow: engine.Flow{Sources: []engine.Source{source}, Base: step.SourceID(name)}}
		job.Destination = engine.Destination{Layer: step.LayerName(name), CRS: step.CRSCode(c.crs)}
		// A pipeline would take such coordinates to be in the layer's CRS already.
		if c.crs != "" && source.CRS == "" && layer.CRS == "" && (layer.HasGeometry || layer.Guess != nil) {
			return nil, &engine.Diagnostic{Message: name + " states no CRS to reproject from", Hint: "name it with --source-crs"}
		}
		file.Pipelines = append(file.Pipelines, job)
	}
	if err := unreadable(dataset); err != nil {
		return nil, err
	}
	return e.Build(file)
}

// stemOf is a file's name without folders, suffixes or query.
func stemOf(uri string) string {
	if strings.Contains(uri, "://") {
		uri, _, _ = strings.Cut(uri, "?")
	}
	name := strings.TrimSuffix(path.Base(uri), ".gz")
	return cmp.Or(strings.Trim(strings.TrimSuffix(name, path.Ext(name)), "*?"), "data")
}
