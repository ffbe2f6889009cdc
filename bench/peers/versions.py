"""Print the peers' versions as a JSON object."""

import json
import platform
from importlib.metadata import version

import shapely

PACKAGES = "duck-soup-etl duckdb gdal geofileops geopandas pycanopy sedonadb shapely"

versions = {name: version(name) for name in [*PACKAGES.split(), "spatialbench-cli"]}
versions |= {"python": platform.python_version(), "geos": shapely.geos_version_string}
print(json.dumps(versions))
