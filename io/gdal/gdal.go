// Package gdal reads and writes the formats that GDAL implements for gander:
// Shapefile, FlatGeobuf, GML, file geodatabase and many rarer ones.
//
// Add [Formats] to an engine's registry. Rows cross to and from GDAL as Arrow
// batches. The library is loaded on first use and is then set up for the whole
// process: it prints nothing, has no network, and opens no driver whose files
// point to other data. Nothing is written beside an input.
package gdal

import (
	"bytes"
	"path/filepath"
	"regexp"

	"github.com/gander-geo/gander/geom/work"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/internal/files"
)

const (
	shapefileDriver   = "ESRI Shapefile"
	flatGeobufDriver  = "FlatGeobuf"
	geodatabaseDriver = "OpenFileGDB"
	gmlDriver         = "GML"
)

// localDrivers read only the data set that they are given, and write nothing.
// That rules out VRT, service descriptions, GMLAS, GPSBabel and VFK.
func localDrivers() []string {
	return []string{
		flatGeobufDriver, geodatabaseDriver, gmlDriver, "LIBKML", "KML", "GPX", "DXF", "MapInfo File", "DGN", "CAD", "S57",
		"SQLite", "ODS", "OSM", "ESRIJSON", "TopoJSON", "JSONFG", "GeoRSS", "OGR_GMT", "JML", "MapML", "MVT", "MBTiles", "PMTiles",
		"GTFS", "LVBAG", "Interlis 1", "Interlis 2", "AVCBin", "AVCE00", "EDIGEO", "Idrisi", "MiraMonVector", "PCIDSK",
		"Selafin", "SXF", "TIGER", "UK .NTF", "VDV", "WAsP",
	}
}

var markupHead = regexp.MustCompile(`^(?:\x{feff})?\s*<(?s:.*)(?:opengis\.net/(?:gml|wfs)|<kml|<gpx)`)

// Formats declares the formats that need GDAL. They share one reader, in which
// the file decides the driver.
func Formats() []format.Format {
	return []format.Format{{
		Name:      "shp",
		Summary:   "Shapefile. Text follows the .cpg file, else the DBF header. Written as UTF-8, with column names cut to 10 bytes.",
		Suffixes:  []string{".shp"},
		Keys:      []string{"encoding"},
		Recognize: func(head []byte) bool { return bytes.HasPrefix(head, []byte(shapeMagic)) },
		Open:      open,
		Create:    func(_ *work.Worker, t format.Target) (format.Sink, error) { return newSink(newShapefileDialect(), t) },
		Sidecars:  []string{".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx", ".qpj", ".idm", ".ind", ".shp.xml"},
	}, {
		Name:      "flatgeobuf",
		Summary:   "FlatGeobuf. Written with a spatial index, which reorders the rows, unless a geometry is NULL or empty.",
		Suffixes:  []string{".fgb", ".flatgeobuf"},
		Recognize: func(head []byte) bool { return bytes.HasPrefix(head, []byte("fgb\x03fgb")) },
		Open:      open,
		Create:    func(_ *work.Worker, t format.Target) (format.Sink, error) { return newSink(&flatGeobufDialect{}, t) },
	}, {
		Name:      "gml",
		Summary:   "GML, with coordinates turned to x, y. An .xsd file beside it gives the column types; remote schemas and links are not followed.",
		Suffixes:  []string{".gml"},
		Recognize: markupHead.Match,
		Open:      open,
	}, {
		Name:      "fgdb",
		Summary:   "An Esri file geodatabase: the whole .gdb folder.",
		Suffixes:  []string{".gdb", ".fgdb"},
		Recognize: func(head []byte) bool { return len(head) == 0 }, // a folder
		Open:      open,
	}, {
		Name:    "gdal",
		Summary: "Any other vector file that GDAL reads, such as KML, GPX, DXF or MapInfo, except those that point to other data, such as VRT.",
		Suffixes: []string{
			".kml", ".kmz", ".gpx", ".dxf", ".tab", ".mif", ".dbf", ".dgn", ".dwg", ".000", ".sqlite", ".ods", ".osm", ".pbf",
			".topojson", ".gmt", ".jml", ".mvt", ".mbtiles", ".e00", ".itf", ".xtf", ".sxf", ".xml",
		},
		Keys: []string{"encoding"},
		Open: open,
	}}
}

func open(w *work.Worker, r format.Request) (format.Source, error) {
	// GDAL gives other meanings to some relative names.
	path, err := filepath.Abs(r.Path)
	if err != nil {
		return nil, err
	}
	r.Path = path
	if shapefiles := shapefilesAt(path); len(shapefiles) > 0 {
		return openShapefile(w, r, shapefiles)
	}
	if r.Encoding != "" {
		return nil, errEncodingKey()
	}
	if err := refuseLinkedTable(path); err != nil {
		return nil, err
	}
	return describe(w, r, &source{path: path, drivers: localDrivers()})
}

func stemOf(path string) string { return files.Stem(filepath.Base(path)) }
