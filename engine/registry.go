package engine

import (
	"github.com/gander-geo/gander/io/csv"
	"github.com/gander-geo/gander/io/format"
	"github.com/gander-geo/gander/io/gpkg"
	"github.com/gander-geo/gander/io/json"
	"github.com/gander-geo/gander/io/parquet"
	"github.com/gander-geo/gander/io/pmtiles"
	"github.com/gander-geo/gander/io/postgres"
	"github.com/gander-geo/gander/io/service"
	"github.com/gander-geo/gander/io/xlsx"
)

// builtinFormats are those that need no library beyond GEOS, PROJ and SQLite.
func builtinFormats() []format.Format {
	return []format.Format{
		csv.Format(),
		gpkg.Format(),
		json.GeoJSON(),
		json.Records(),
		parquet.Format(),
		service.ArcGIS(),
		service.OAPIF(),
		pmtiles.Format(),
		postgres.Format(),
		xlsx.Format(),
	}
}
