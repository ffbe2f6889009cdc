package gdal

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"

	"github.com/gander-geo/gander/geom"
	"github.com/gander-geo/gander/internal/table"
	"github.com/gander-geo/gander/io/format"
)

// metadataKey names the pipeline's metadata among the layer's.
const metadataKey = "gander"

type flatGeobufDialect struct{}

func (flatGeobufDialect) admit(format.Layer) error { return nil }

func (flatGeobufDialect) mixes(_, _ geom.Type) bool { return true }

func isTimestamp(k table.Kind) bool { return table.Timestamp <= k && k <= table.TimestampNanos }

// fitsGDAL reports whether an ISO timestamp has four digits of year, and at most three of fraction.
func fitsGDAL(text string) bool {
	_, fraction, _ := strings.Cut(text, ".")
	return strings.IndexByte(text, '-') == 4 && len(strings.TrimRight(fraction, "0Z")) <= 3
}

func (flatGeobufDialect) measure(c *table.Column, from table.Kind) (e extent, err error) {
	for row := 0; isTimestamp(from) && !e.asText && row < c.Len; row++ {
		e.asText = !c.IsNull(row) && !fitsGDAL(c.Text(row))
	}
	return e, nil
}

func (flatGeobufDialect) plan(s *sink) (filePlan, error) {
	p := filePlan{
		driver: flatGeobufDriver, path: withSuffix(s.target.Path, ".fgb"), layer: s.layer.Name,
		plain: s.layer.Schema.Geometry() < 0, layout: s.shapes.layout, crs: s.layer.CRS, metadata: s.target.Metadata,
		options: []string{"SPATIAL_INDEX=NO"},
	}
	if !s.shapes.mixed {
		p.shape = s.shapes.first
	}
	if s.shapes.canBeIndexed() {
		dir, err := s.target.TempDir()
		if err != nil {
			return p, err
		}
		p.options = []string{"SPATIAL_INDEX=YES", "TEMPORARY_DIR=" + dir}
	}
	for _, c := range s.columns {
		field := fieldPlan{name: c.Name, kind: c.stored}
		if c.asText {
			s.warnf("column %q is written as ISO text, to keep times finer than a millisecond or outside the years 0 to 9999", c.Name)
		} else if isTimestamp(c.Type.Kind) {
			field.kind = table.Timestamp
		}
		p.fields = append(p.fields, field)
	}
	return p, nil
}

// complete gives the file its name. With any other suffix than .fgb, GDAL would have made a folder.
func (flatGeobufDialect) complete(s *sink) error {
	if err := os.Rename(withSuffix(s.target.Path, ".fgb"), s.target.Path); err != nil {
		return err
	}
	const magicSize, lengthSize = 8, 4
	length := func(head []byte) int { return int(binary.LittleEndian.Uint32(head)) }
	head, size, err := readHead(s.target.Path, magicSize+lengthSize)
	if err != nil || len(head) < magicSize+lengthSize {
		return cmp.Or(err, errIncomplete)
	}
	start := int64(len(head) + length(head[magicSize:]))
	if s.shapes.canBeIndexed() {
		start += indexSize(s.rows)
	}
	features, whole, err := countRecords(s.target.Path, start, length)
	if err == nil && (!whole || features != s.rows || start > size) {
		return errIncomplete
	}
	return err
}

func (s *shapeSurvey) canBeIndexed() bool { return s.first != 0 && !s.hasNulls }

// indexSize is the bytes of the packed R-tree over some features, which has at least two levels.
func indexSize(features int64) int64 {
	const nodeSize, children = 40, 16
	nodes := features
	for level := features; ; {
		level = (level + children - 1) / children
		if nodes += level; level == 1 {
			return nodes * nodeSize
		}
	}
}

func withSuffix(path, suffix string) string {
	return filepath.Join(filepath.Dir(path), stemOf(path)+suffix)
}
