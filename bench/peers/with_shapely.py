"""The workloads where shapely's functions beat the methods of GeoPandas."""

from functools import partial

import shapely
from frames import read, write
from geopandas import GeoDataFrame


def cut_by_zones(layer: str, output: str) -> None:
    """Intersect only the features that reach a zone's border."""
    features, zones = read(layer), read("zones")
    outlines = zones.geometry.to_numpy()
    shapely.prepare(outlines)
    zone, feature = features.sindex.query(outlines, predicate="intersects")
    shapes, outlines = features.geometry.to_numpy()[feature], outlines[zone]
    cut = ~shapely.contains_properly(outlines, shapes)
    shapes[cut] = shapely.intersection(shapes[cut], outlines[cut])
    fields = {name: zones[name].array.take(zone) for name in ("zone_id", "zone_name")}
    write(
        features.iloc[feature].assign(**fields).set_geometry(shapes, crs=features.crs),
        output,
    )


overlay_small = partial(cut_by_zones, "buildings")
overlay_coverage = partial(cut_by_zones, "parcels")
overlay_lines = partial(cut_by_zones, "roads")


def buffer_union(output: str) -> None:
    stops = read("stops", "stop_id")
    parts = shapely.get_parts(
        shapely.disjoint_subset_union_all(stops.buffer(60, 8).to_numpy())
    )
    write(GeoDataFrame(geometry=parts, crs=stops.crs).assign(stops=len(stops)), output)


def split_lines(output: str) -> None:
    roads = read("roads", "road_id")
    pieces = shapely.get_parts(
        shapely.node(shapely.multilinestrings(roads.geometry.to_numpy()))
    )
    write(GeoDataFrame(geometry=pieces, crs=roads.crs), output)


def clean_coverage(output: str) -> None:
    plots = read("misaligned")
    cleaned = shapely.coverage_clean(plots.geometry.to_numpy(), gap_width=2)
    write(plots.set_geometry(cleaned, crs=plots.crs), output)


def simplify_shared(output: str) -> None:
    parcels = read("parcels")
    simplified = shapely.coverage_simplify(parcels.geometry.to_numpy(), 15)
    write(parcels.set_geometry(simplified, crs=parcels.crs), output)
