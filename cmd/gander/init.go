package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "init FILE...", Short: "Write a starter pipeline for some data files", Args: cobra.MinimumNArgs(1),
		Long:    "Write a pipeline file that runs as it is. Every layer of the files is a source,\nand the first is the base. Comments list their columns, and steps to try.",
		Example: "  gander init stops.csv districts.gpkg\n  gander init roads.shp -o roads.yaml",
	}
	options := readingFlags(cmd)
	path := cmd.Flags().StringP("output", "o", "pipeline.yaml", "the `FILE` to write")
	force := cmd.Flags().Bool("force", false, "replace that file if it exists")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, out *terminal.Screen) error {
		s := starter{taken: map[string]bool{}}
		for _, uri := range args {
			dataset, err := e.Inspect(cmd.Context(), *options, engine.InspectOptions{Source: engine.Source{URI: engine.Literal(uri)}, Quick: true})
			if err != nil {
				return err
			}
			if err := s.add(uri, dataset); err != nil {
				return err
			}
		}
		if err := writeNew(*path, s.text(), *force); err != nil {
			return err
		}
		out.Linef(terminal.Plain, "Wrote %s. Try:", *path)
		out.Linef(terminal.Plain, "  gander preview %s", *path)
		out.Linef(terminal.Plain, "  gander run %s", *path)
		return nil
	})
	return cmd
}

func writeNew(path, text string, force bool) error {
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists; name another file with -o, or replace it with --force", path)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// starter gathers the sources of a new pipeline file.
type starter struct {
	sources []starterSource
	taken   map[string]bool
}

type starterSource struct {
	engine.LayerInfo
	id, uri   string
	oneOfMany bool
}

func (s starterSource) hasShapes() bool { return s.HasGeometry || s.Guess != nil }

var notInID = regexp.MustCompile(`[^\pL\pN]+`)

func (s *starter) add(uri string, dataset *engine.Dataset) error {
	before := len(s.sources)
	for _, layer := range dataset.Layers {
		if layer.Error != "" {
			continue
		}
		name := cmp.Or(strings.Trim(notInID.ReplaceAllString(strings.ToLower(cmp.Or(layer.Name, stemOf(uri))), "_"), "_"), "data")
		id := name
		for n := 2; s.taken[id]; n++ {
			id = fmt.Sprint(name, "_", n)
		}
		s.taken[id] = true
		s.sources = append(s.sources, starterSource{layer, id, uri, len(dataset.Layers) > 1 || strings.Contains(uri, "://") && layer.Name != ""})
	}
	if len(s.sources) == before {
		return cmp.Or(unreadable(dataset), fmt.Errorf("%s has no layers", engine.Mask(uri)))
	}
	return nil
}

func (s *starter) text() string {
	var b strings.Builder
	base := s.sources[0]
	b.WriteString("# `gander preview FILE` shows the first rows, and `gander run FILE` writes the output.\n\nsources:\n")
	for _, source := range s.sources {
		source.write(&b)
	}
	fmt.Fprintf(&b, "\n# The rows of this source go through the steps.\nbase: %s\n", scalar(base.id))
	if base.hasShapes() {
		b.WriteString("\n# Distances and areas are in the base's CRS. If that is in degrees, have its UTM zone picked:\n# working_crs: auto\n")
	}
	b.WriteString("\n# `gander help steps` lists the steps, and `gander help NAME` explains one.\nsteps:\n")
	b.WriteString("  # - {type: limit, count: 100}\n")
	if base.hasShapes() {
		b.WriteString("  # - {type: buffer, distance: 10}\n")
	}
	for _, other := range s.sources[1:] {
		if base.hasShapes() && other.hasShapes() {
			fmt.Fprintf(&b, "  # - {type: spatial_join, source: %s, fields: {%s: %s}}\n",
				scalar(other.id), scalar(other.id+"_"+other.Columns[0].Name), scalar(other.Columns[0].Name))
			break
		}
	}
	b.WriteString("\n# With no mapping, every column is written. To choose, rename or calculate them:\n# mapping:\n")
	fmt.Fprintf(&b, "#   - {to: number, func: seq}\n\noutput:\n  path: %s\n  layer: result\n", scalar("out/"+base.id+"_result.gpkg"))
	return b.String()
}

func (s starterSource) write(b *strings.Builder) {
	key := func(name, value string) {
		if value != "" {
			fmt.Fprintf(b, "    %s: %s\n", name, scalar(value))
		}
	}
	fmt.Fprintf(b, "  - id: %s\n", scalar(s.id))
	if key("uri", engine.Literal(s.uri)); s.oneOfMany {
		key("layer", s.Name)
	}
	if s.Guess != nil {
		b.WriteString("    # Guessed from the first rows:\n")
		key("x_field", s.Guess.XField)
		key("y_field", s.Guess.YField)
		key("geom_field", s.Guess.GeomField)
		key("crs", s.Guess.CRS)
	}
	if s.hasShapes() && s.CRS == "" && (s.Guess == nil || s.Guess.CRS == "") {
		b.WriteString("    # It states no CRS: name one with `crs`.\n")
	}
	var names []string
	for _, column := range s.Columns {
		names = append(names, scalar(column.Name))
	}
	fmt.Fprintf(b, "    # Columns: %s\n", strings.Join(names, ", "))
}

var plainScalar = regexp.MustCompile(`^[\pL_][\pL\pN_./-]*(:\d+)?$`)

// scalar spells a text on one line of YAML, whose escapes include all of Go's.
func scalar(text string) string {
	if plainScalar.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
