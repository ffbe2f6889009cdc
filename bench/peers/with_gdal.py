"""The workloads in GDAL's ogr2ogr, called as a function."""

import re

from osgeo import gdal

gdal.UseExceptions()


def convert(output: str, source: str, options: str) -> None:
    opening = re.compile(r"-oo (\S+)")  # only the command acts on these itself
    layers = gdal.OpenEx(source, gdal.OF_VECTOR, open_options=opening.findall(options))
    gdal.VectorTranslate(output, layers, options=opening.sub("", options)).Close()


def geopackage(output: str) -> None:
    gdal.VectorTranslate(output, "buildings.gpkg", options="-t_srs EPSG:4326").Close()


def geojson(output: str) -> None:
    options = "-lco COMPRESSION=ZSTD -lco WRITE_COVERING_BBOX=NO"
    gdal.VectorTranslate(output, "roads.geojson", options=options).Close()
