package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gander-geo/gander/bench/testserver"
)

// A fileFormat gives a workload that reads it into GeoParquet, and one that
// writes it from GeoParquet. All programs write the same codec and indexes.
type fileFormat struct {
	name, suffix string // no suffix means the database
	// read and write are the targets; 0 if gander cannot do that.
	read, write float64
	layer       string // the generated layer that it holds, if not roads
	table       bool   // it holds no geometry
	crs         string // if not the data's
	sourceKeys  string // gander's
	// gdalRead and gdalWrite are ogr2ogr's options. Without the latter, GDAL does not take part.
	gdalRead, gdalWrite string
	// duckRead is DuckDB's query of {input}, if not by ST_Read, and duckWrite the options of its COPY.
	duckRead, duckWrite string
}

const (
	dataCRS       = "EPSG:25833"
	databaseTable = "roads"
	samplePrefix  = "sample_" // of the files that the readers read

	gdalParquet = "-lco COMPRESSION=ZSTD -lco WRITE_COVERING_BBOX=NO"
	duckParquet = "FORMAT parquet, COMPRESSION zstd"
)

func fileFormats() []fileFormat {
	driver := func(name string) string { return fmt.Sprintf("FORMAT gdal, DRIVER '%s', SRS '%s'", name, dataCRS) }
	return []fileFormat{{
		name: "csv", suffix: ".csv", read: 2, write: 2,
		sourceKeys: "geom_field: geom, types: {road_id: BIGINT, speed_limit: INTEGER}",
		gdalRead:   "-oo GEOM_POSSIBLE_NAMES=geom -oo KEEP_GEOM_COLUMNS=NO -oo AUTODETECT_TYPE=YES -a_srs EPSG:25833",
		gdalWrite:  "-lco GEOMETRY=AS_WKT -lco GEOMETRY_NAME=geom",
		duckRead:   "SELECT * REPLACE (ST_GeomFromText(geom) AS geom) FROM read_csv({input})", duckWrite: "FORMAT csv",
	}, {
		name: "geojson", suffix: ".geojson", read: 2, write: 2, gdalWrite: "-f GeoJSON", duckWrite: driver("GeoJSON"),
	}, {
		name: "geojson_lines", suffix: ".geojsonl", read: 2, write: 2, crs: "EPSG:4326",
		gdalWrite: "-lco COORDINATE_PRECISION=15", duckWrite: driver("GeoJSONSeq") + ", LAYER_CREATION_OPTIONS 'COORDINATE_PRECISION=15'",
	}, {
		name: "json", suffix: ".json", read: 2, layer: "buildings", table: true,
		duckRead: "FROM read_json({input})", duckWrite: "FORMAT json, ARRAY true",
	}, {
		name: "gpkg", suffix: ".gpkg", read: 2, write: 2, gdalWrite: "-f GPKG", duckWrite: driver("GPKG"),
	}, {
		name: "parquet", suffix: ".parquet", write: 1, layer: "buildings", gdalWrite: gdalParquet, duckWrite: duckParquet, // times both ways
	}, {
		name: "xlsx", suffix: ".xlsx", read: 2, write: 2, table: true, gdalWrite: "-nlt NONE", duckWrite: "FORMAT gdal, DRIVER 'XLSX'",
	}, {
		name: "pmtiles", suffix: ".pmtiles", write: 2, layer: "lit", gdalWrite: "-dsco MINZOOM=0 -dsco MAXZOOM=14",
	}, {
		name: "postgres", read: 2, write: 2, sourceKeys: "format: postgres, layer: " + databaseTable,
		gdalRead: databaseTable, gdalWrite: "-f PostgreSQL -lco GEOMETRY_NAME=geom",
		duckRead: "FROM postgres_scan({input}, 'public', '" + databaseTable + "')",
	}, {
		name: "shp", suffix: ".shp", read: 1, write: 1,
		gdalWrite: "-lco ENCODING=UTF-8", duckWrite: driver("ESRI Shapefile") + ", LAYER_CREATION_OPTIONS 'ENCODING=UTF-8'",
	}, {
		name: "flatgeobuf", suffix: ".fgb", read: 1, write: 1, gdalWrite: "-f FlatGeobuf", duckWrite: driver("FlatGeobuf"),
	}, {
		name: "gml", suffix: ".gml", read: 1, gdalWrite: "-f GML",
	}, {
		name: "fgdb", suffix: ".gdb", read: 1, gdalWrite: "-f OpenFileGDB",
	}}
}

// duckToDatabase makes the table and index that gander and ogr2ogr make.
const duckToDatabase = `ATTACH {output} AS db (TYPE postgres);
	CALL postgres_execute('db', 'CREATE TABLE roads (road_id bigint, road_name text, class text, surface text,
		speed_limit integer, geom geometry(LineString, 25833))');
	CALL pg_clear_cache();
	INSERT INTO db.roads FROM {input};
	CALL postgres_execute('db', 'CREATE INDEX ON roads USING gist (geom)')`

// A conversion is the reading or the writing of a format.
type conversion struct {
	fileFormat
	writes bool
}

// A recipe is the arguments of a Python peer's function "convert".
type recipe []string

func formatWorkloads() (all []workload) {
	keys := map[string]string{ // without the one name that a Shapefile cuts short
		"roads": "road_id::DOUBLE, road_name, class, surface", "buildings": "building_id, kind, height, built", "lit": "lit_id, lamp",
	}
	for _, f := range fileFormats() {
		f.layer, f.crs = cmp.Or(f.layer, "roads"), cmp.Or(f.crs, dataCRS)
		for _, w := range []workload{
			{name: "read_" + f.name, target: f.read, conversion: &conversion{f, false}},
			{name: "write_" + f.name, target: f.write, conversion: &conversion{f, true}},
		} {
			w.check = check{Keys: keys[f.layer], Sums: []string{length, area, west, south}, Indexed: w.name == "write_gpkg"}
			recipes := w.conversion.recipes("")
			w.contenders = slices.DeleteFunc([]program{duckDB, gdal}, func(p program) bool { return recipes[p] == nil })
			if w.target > 0 {
				all = append(all, w)
			}
		}
	}
	return all
}

func (c *conversion) recipes(input string) map[program]recipe {
	options, query, copyOptions := c.gdalWrite+" -nln "+c.layer, "SELECT * RENAME (geometry AS geom) FROM {input}", c.duckWrite
	if c.table {
		query = "SELECT * EXCLUDE (geometry) FROM {input}"
	}
	if !c.writes {
		options, query, copyOptions = gdalParquet+" "+c.gdalRead, cmp.Or(c.duckRead, "FROM ST_Read({input})"), duckParquet
	}
	fill := strings.NewReplacer("{input}", "'"+strings.ReplaceAll(input, "'", "''")+"'").Replace
	recipes := map[program]recipe{}
	if c.gdalWrite != "" {
		recipes[gdal] = recipe{input, options}
	}
	if copyOptions != "" {
		recipes[duckDB] = recipe{fill("COPY (" + query + ") TO {output} (" + copyOptions + ")")}
	} else if c.suffix == "" {
		recipes[duckDB] = recipe{fill(duckToDatabase)}
	}
	return recipes
}

func (s *settings) conversionJob(name string, c *conversion) (job, error) {
	input, output, keys := samplePrefix+c.name+c.suffix, "out/"+name+".parquet", c.sourceKeys+", crs: '"+c.crs+"'"
	if c.suffix == "" {
		input = s.databaseURL()
	}
	if c.writes {
		input, output, keys = c.layer+".parquet", "out/"+name+c.suffix, ""
	}
	if c.writes && c.suffix == "" {
		output = s.databaseURL()
	}
	if c.table {
		keys = "geometry: false"
	}
	j, err := s.writeJob(name, fmt.Appendf(nil,
		"output: '%s'\npipelines:\n  - base: in\n    sources: [{id: in, uri: '%s', %s}]\n    layers: [{layer: %s, crs: '%s'}]\n",
		output, input, strings.TrimPrefix(keys, ", "), c.layer, c.crs))
	j.recipes = c.recipes(input)
	return j, err
}

// generateSample has a peer write what gander is to read.
func (s *settings) generateSample(ctx context.Context, dir, name string) error {
	for _, w := range formatWorkloads() {
		if name == samplePrefix+w.conversion.name+w.conversion.suffix {
			return s.writeByPeer(ctx, w.conversion.fileFormat, filepath.Join(dir, name))
		}
	}
	return fmt.Errorf("no format has the sample %s", name)
}

func (s *settings) writeByPeer(ctx context.Context, f fileFormat, output string) error {
	original := f.layer + ".parquet"
	if err := s.provide(ctx, original); err != nil {
		return err
	}
	recipes, writer := (&conversion{f, true}).recipes(original), gdal
	if recipes[gdal] == nil || isDatabase(output) {
		writer = duckDB
	}
	_, err := s.timer(s.data, writer, "", output, recipes[writer]).run(ctx)
	return err
}

const databaseScheme = "postgresql://"

func isDatabase(uri string) bool { return strings.HasPrefix(uri, databaseScheme) }

func (s *settings) databaseURL() string {
	if s.database == nil { // the job is only being listed
		return databaseScheme
	}
	return s.database.URL()
}

// serve starts a database if the conversion needs one. Stop must be called, even with an error.
func (s *settings) serve(ctx context.Context, c *conversion) (stop func(), err error) {
	if c == nil || c.suffix != "" {
		return func() {}, nil
	}
	if s.database, err = testserver.StartPostGIS(); err != nil {
		return func() {}, err
	}
	stop = func() {
		if err := s.database.Stop(); err != nil {
			progress("stopping the database: %v", err)
		}
		s.database = nil
	}
	if !c.writes {
		err = s.writeByPeer(ctx, c.fileFormat, s.database.URL())
	}
	return stop, err
}
