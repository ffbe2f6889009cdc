"""The workloads in GDAL's ogr2ogr, called as a function."""

from osgeo import gdal

gdal.UseExceptions()


def convert(output: str, source: str, options: str) -> None:
    gdal.VectorTranslate(output, source, options=options).Close()


def geopackage(output: str) -> None:
    gdal.VectorTranslate(output, "buildings.gpkg", options="-t_srs EPSG:4326").Close()


def geojson(output: str) -> None:
    options = "-lco COMPRESSION=ZSTD -lco WRITE_COVERING_BBOX=NO"
    gdal.VectorTranslate(output, "roads.geojson", options=options).Close()
