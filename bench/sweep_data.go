package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var sourceKey = regexp.MustCompile(`source: (\w+)`)

// caseJob puts a case's pipeline and inputs on disk.
func (w *sweeper) caseJob(ctx context.Context, c sweepCase) (job, error) {
	if c.conversion != nil {
		j, err := w.conversionJob(c.name, c.conversion)
		if err != nil {
			return job{}, err
		}
		return j, w.provideInputs(ctx, j, gander)
	}
	layers := []string{c.base}
	for _, match := range sourceKey.FindAllStringSubmatch(c.steps, -1) {
		if !slices.Contains(layers, match[1]) {
			layers = append(layers, match[1])
		}
	}
	var sources []source
	for _, layer := range layers {
		input, err := w.layer(ctx, layer, c.file)
		if err != nil {
			return job{}, err
		}
		sources = append(sources, input)
	}
	return w.pipelineJob(c.name, "out/sweep.parquet", sources, c.steps)
}

// pipelineJob takes the first source for the base.
func (w *sweeper) pipelineJob(name, output string, sources []source, steps string) (job, error) {
	list, err := json.Marshal(sources)
	if err != nil {
		return job{}, err
	}
	return w.writeJob(name, fmt.Appendf(nil,
		"output: %s\npipelines:\n  - base: %s\n    sources: %s\n    steps: [%s]\n    layers: [{layer: result, crs: '%s'}]\n",
		output, sources[0]["id"], list, steps, dataCRS))
}

// layer provides a generated layer, or the tiles of a real file.
func (w *sweeper) layer(ctx context.Context, name, realFile string) (source, error) {
	input := source{"id": name, "uri": name + ".parquet"}
	switch name {
	case "orders", "customers":
		input["uri"], input["geometry"] = name+".csv", false
	case "roads_3d", "parcels_3d":
		return input, w.addHeights(ctx, name)
	}
	if realFile != "" {
		return input, w.tile(ctx, realFile, input.uri())
	}
	return input, w.provide(ctx, input.uri())
}

func (w *sweeper) has(name string) bool {
	_, err := os.Stat(filepath.Join(w.data, name))
	return err == nil
}

func (w *sweeper) addHeights(ctx context.Context, name string) error {
	if w.has(name + ".parquet") {
		return nil
	}
	flat := strings.TrimSuffix(name, "_3d") + ".parquet"
	if err := w.provide(ctx, flat); err != nil {
		return err
	}
	_, err := w.peerCommand(w.data, "ogr2ogr", name+".parquet", flat, "-dim", "XYZ", "-lco", "COMPRESSION=ZSTD").run(ctx)
	return err
}

// A survey is the size of a source.
type survey struct{ units, length, width, height float64 }

func (w *sweeper) survey(ctx context.Context, input source) (survey, error) {
	if found, ok := w.surveyed[input.uri()]; ok {
		return found, nil
	}
	measures := set("n", "greatest(1, ST_NPoints(geom))", "l", "ST_Length(geom) + ST_Perimeter(geom)",
		"x0", "ST_XMin(geom)", "x1", "ST_XMax(geom)", "y0", "ST_YMin(geom)", "y1", "ST_YMax(geom)", "geom", "NULL::GEOMETRY")
	if input["geometry"] == false {
		measures = set("n", "1", "l", "0", "x0", "0", "x1", "0", "y0", "0", "y1", "0")
	}
	j, err := w.pipelineJob("survey", "out/survey.csv", []source{input}, measures+", "+aggregate("", "sum(n)", "sum(l)", "max(x1) - min(x0)", "max(y1) - min(y0)"))
	if err != nil {
		return survey{}, err
	}
	if _, err := w.runOnce(ctx, gander, j); err != nil {
		return survey{}, err
	}
	text, err := os.ReadFile(filepath.Join(j.dir, j.output))
	if err != nil {
		return survey{}, err
	}
	var s survey
	if _, err := fmt.Sscanf(lastLines(string(text), 1), "%g,%g,%g,%g", &s.units, &s.length, &s.width, &s.height); err != nil {
		return survey{}, fmt.Errorf("%s has no shapes: %w", input.uri(), err)
	}
	w.surveyed[input.uri()] = s
	return s, nil
}

// realSource takes a file's coordinates for metres, whatever they are, so that it can be tiled.
func realSource(file string) source { return source{"id": "real", "uri": file, "crs": dataCRS} }

// tile repeats a file side by side, up to a number of vertices.
func (w *sweeper) tile(ctx context.Context, file, output string) error {
	if w.has(output) {
		return nil
	}
	size, err := w.survey(ctx, realSource(file))
	if err != nil {
		return err
	}
	const verticesAtFullSize = 10_000_000
	copies := int(math.Ceil(verticesAtFullSize * w.Scale / size.units))
	across, offsets := int(math.Sqrt(float64(copies))), "dx,dy,every\n"
	for i := range copies {
		offsets += fmt.Sprintf("%g,%g,all\n", 1.01*size.width*float64(i%across), 1.01*size.height*float64(i/across))
	}
	if err := os.WriteFile(filepath.Join(w.data, "offsets.csv"), []byte(offsets), 0o600); err != nil {
		return err
	}
	j, err := w.pipelineJob("tile", output, []source{realSource(file), {"id": "offsets", "uri": "offsets.csv"}},
		`{type: attribute_join, source: offsets, left: "'all'", right: every, match: all, fields: {tile_x: dx, tile_y: dy}}, `+
			set("geom", "ST_Translate(geom, tile_x::DOUBLE, tile_y::DOUBLE)"))
	if err == nil {
		_, err = w.runOnce(ctx, gander, j)
	}
	return err
}

// realCases gives the usual jobs on each file of some size under the folder of -real.
func (w *sweeper) realCases(ctx context.Context) (cases []sweepCase, err error) {
	if w.sweep.real == "" {
		return nil, nil
	}
	root, err := filepath.Abs(w.sweep.real)
	if err != nil {
		return nil, err
	}
	err = filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		const leastBytes, leastVertices = 50_000, 500
		suffix := filepath.Ext(file)
		if err != nil || !slices.Contains([]string{".shp", ".gpkg", ".geojson", ".fgb", ".parquet", ".zip"}, suffix) {
			return err
		}
		if info, err := os.Stat(file); err != nil || info.Size() < leastBytes {
			return err
		}
		size, err := w.survey(ctx, realSource(file))
		if err != nil {
			progress("leaving out %s: %v", file, err)
		} else if size.units >= leastVertices {
			layer := "real_" + regexp.MustCompile(`\W`).ReplaceAllString(strings.TrimSuffix(filepath.Base(file), suffix), "_")
			cases = append(cases, casesOfFile(layer, file, cmp.Or(size.length, size.width)/size.units)...)
		}
		return ctx.Err()
	})
	return cases, err
}
