package config

import (
	"cmp"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"

	"github.com/gander-geo/gander/engine/internal/mapping"
	"github.com/gander-geo/gander/engine/step"
	"github.com/gander-geo/gander/internal/diag"
)

// Config is a pipeline file with its shorthands spelt out. It points into the
// values that were read, so that Places knows them.
type Config struct {
	*Header
	Output *string // empty if the file gives none
	// OutputOwner is the map that has, or lacks, the output path.
	OutputOwner any
	Keep        bool // overwrite: false
	Jobs        []Job
	// LayerNames are those of all layers, rejects included.
	LayerNames []*step.LayerName
	Places     *Places
	// Problems are the mistakes found so far. The values that hold them are
	// [Places.Broken], and the rest can still be checked.
	Problems diag.List
}

// Job is a pipeline.
type Job struct {
	Name string
	*Flow
	Layers []JobLayer
	// LayerNames are those of its layers, rejects included.
	LayerNames []*step.LayerName
}

// JobLayer is a layer, with the mapping that applies to it.
type JobLayer struct {
	*Destination
	Mapping *[]mapping.Item
}

// Parse reads a pipeline file. It fails only if the text is not a YAML map.
func Parse(filename string, text []byte, steps []step.Definition) (*Config, error) {
	d := &decoder{places: newPlaces(filename, text), steps: steps, layerNamesIn: map[*Pipeline][]*step.LayerName{}}
	root, err := d.parseYAML(text)
	if err != nil {
		return nil, err
	}
	c := &Config{Places: d.places}
	if valueOf(root, "pipelines") != nil {
		var file File
		d.decode(nil, root, reflect.ValueOf(&file).Elem(), Key{Name: "the file"})
		d.spellOut(c, &file)
	} else {
		var file ShortFile
		d.decode(nil, root, reflect.ValueOf(&file).Elem(), Key{Name: "the file"})
		d.spellOutShort(c, &file)
	}
	c.Name = cmp.Or(c.Name, strings.TrimSuffix(filepath.Base(filename), filepath.Ext(filename)))
	c.LayerNames, c.Problems = d.layerNames, d.problems
	return c, nil
}

func (d *decoder) spellOut(c *Config, file *File) {
	c.Header, c.Keep = &file.Header, isFalse(file.Overwrite)
	c.Output, c.OutputOwner = &file.Output, file
	if len(file.Pipelines) == 0 && d.places.Set(&file.Pipelines) {
		d.report(d.places.Of(&file.Pipelines), "`pipelines` needs at least one pipeline")
	}
	for i := range file.Pipelines {
		p := &file.Pipelines[i]
		job := Job{Name: cmp.Or(p.Name, strconv.Itoa(i+1)), Flow: &p.Flow, LayerNames: d.layerNamesIn[p]}
		d.addLayers(&job, p, JobLayer{&p.Destination, new([]mapping.Item)}, p.Layers)
		c.Jobs = append(c.Jobs, job)
	}
}

func (d *decoder) spellOutShort(c *Config, file *ShortFile) {
	const example = "output: {path: result.gpkg, layer: result}"
	c.Header = &file.Header
	c.Jobs = []Job{{Name: cmp.Or(file.Name, "1"), Flow: &file.Flow, LayerNames: d.layerNames}}
	c.Output, c.OutputOwner = new(string), file
	output := file.Output
	switch {
	case output != nil && len(file.Outputs) > 0:
		d.report(d.places.Of(&file.Outputs), "give `output` or `outputs`, not both")
	case len(file.Outputs) > 1:
		d.report(d.places.Of(&file.Outputs[1]), "a file has one output").Hintf("list several `layers` in it")
	case len(file.Outputs) == 1:
		output = &file.Outputs[0]
	case output == nil && !d.places.Broken(&file.Outputs):
		d.report(d.places.Of(file), "the file needs the key `output`").Hintf("%s", example)
	}
	if output == nil {
		d.places.markBroken(file)
		return
	}
	c.OutputOwner = output
	c.Output, c.Keep = &output.Path, isFalse(cmp.Or(output.Overwrite, file.Overwrite))
	d.addLayers(&c.Jobs[0], output, JobLayer{&output.Destination, &output.Mapping}, output.Layers)
}

// addLayers takes the layers that owner lists, or else the one that it is itself.
func (d *decoder) addLayers(job *Job, owner any, own JobLayer, listed []Layer) {
	if len(listed) == 0 {
		d.addLayer(job, owner, own)
		return
	}
	for _, key := range []any{&own.Layer, &own.CRS, &own.Filter, &own.Branch, &own.MinZoom, &own.MaxZoom, own.Mapping} {
		if d.places.Set(key) && (key != own.Mapping || len(*own.Mapping) > 0) {
			d.report(d.places.OfKey(key), "`%s` cannot stand beside `layers`", d.places.Name(key)).
				Hintf("move it into an item of `layers`")
		}
	}
	for i := range listed {
		d.addLayer(job, &listed[i], JobLayer{&listed[i].Destination, &listed[i].Mapping})
	}
}

func (d *decoder) addLayer(job *Job, owner any, layer JobLayer) {
	if layer.Layer == "" && !d.places.Broken(owner) {
		d.report(d.places.Of(owner), "there is no layer to write here").Hintf("name one with `layer`")
	}
	if len(*layer.Mapping) == 0 {
		layer.Mapping = &job.Mapping
	}
	job.Layers = append(job.Layers, layer)
}

func isFalse(flag *bool) bool { return flag != nil && !*flag }
