package dataset

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"

	"github.com/parquet-go/parquet-go"
)

//go:embed epsg25833.json
var projJSON []byte

// rowGroupSize is DuckDB's.
const rowGroupSize = 122_880

func writeParquet[T any](w io.Writer, geometryType string, features iter.Seq[T], options ...parquet.WriterOption) error {
	geo := fmt.Sprintf(`{"version":"1.1.0","primary_column":"geometry","columns":{"geometry":{"encoding":"WKB","geometry_types":[%q],"crs":%s}}}`,
		geometryType, bytes.TrimSpace(projJSON))
	writer := parquet.NewGenericWriter[T](w, append([]parquet.WriterOption{
		parquet.Compression(&parquet.Zstd),
		parquet.MaxRowsPerRowGroup(rowGroupSize),
		parquet.DataPageVersion(1),
		parquet.PageBufferSize(1 << 20),
		parquet.SkipPageBounds("geometry"),
		parquet.KeyValueMetadata("geo", geo),
	}, options...)...)
	batch := make([]T, 0, 1024)
	for feature := range features {
		if len(batch) == cap(batch) {
			if _, err := writer.Write(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
		batch = append(batch, feature)
	}
	if _, err := writer.Write(batch); err != nil {
		return err
	}
	return writer.Close()
}

func writeGeoJSON(w io.Writer, roads iter.Seq[road]) error {
	before := `{"type":"FeatureCollection","name":"roads","crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::25833"}},"features":[`
	for r := range roads {
		properties, err := json.Marshal(r)
		if err != nil {
			return err
		}
		coordinates, err := json.Marshal(r.line)
		if err != nil {
			return err
		}
		// Spaced as GDAL spaces them.
		coordinates = bytes.ReplaceAll(bytes.ReplaceAll(coordinates, []byte(","), []byte(", ")), []byte("["), []byte("[ "))
		const feature = `{ "type": "Feature", "properties": %s, "geometry": { "type": "LineString", "coordinates": %s } }`
		if _, err := fmt.Fprintf(w, "%s\n"+feature, before, properties, coordinates); err != nil {
			return err
		}
		before = ","
	}
	_, err := io.WriteString(w, "\n]}\n")
	return err
}

func writeCSV(w io.Writer, t table) error {
	writer := csv.NewWriter(w)
	if err := writer.Write(t.header); err != nil {
		return err
	}
	for row := range t.rows {
		if err := writer.Write(row); err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}
