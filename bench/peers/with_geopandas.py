"""The workloads in GeoPandas's own methods."""

from functools import partial

import geopandas
import pyogrio  # noqa: F401 (GeoPandas would import it while being timed)
from frames import read, write


def point_join(output: str) -> None:
    trips, zones = read("trips"), read("zones", "zone_id", "zone_name")
    # The left side is the one that gets prepared, so it must be the polygons.
    write(zones.sjoin(trips, how="right").drop(columns="index_left"), output)


def summarize(output: str) -> None:
    trips, zones = read("trips", "fare"), read("zones")
    zone, trip = trips.sindex.query(zones.geometry, predicate="intersects")
    totals = trips.fare.iloc[trip].groupby(zone).agg(trips="count", fares="sum")
    write(zones.join(totals).fillna({"trips": 0}), output)


def nearest(output: str) -> None:
    buildings, stops = read("buildings"), read("stops", "stop_id")
    (_, stop), distance = stops.sindex.nearest(
        buildings.geometry, return_all=False, return_distance=True
    )
    write(
        buildings.assign(stop_id=stops.stop_id.to_numpy()[stop], distance=distance),
        output,
    )


def cut_by_zones(layer: str, output: str) -> None:
    write(
        read(layer).overlay(read("zones", "zone_id", "zone_name"), make_valid=False),
        output,
    )


overlay_small = partial(cut_by_zones, "buildings")
overlay_coverage = partial(cut_by_zones, "parcels")
overlay_lines = partial(cut_by_zones, "roads")


def erase(output: str) -> None:
    masks = read("buildings", "building_id")
    write(read("parcels").overlay(masks, how="difference", make_valid=False), output)


def dissolve(output: str) -> None:
    parcels = read("parcels", "ward", "value")
    write(
        parcels.dissolve("ward", aggfunc="sum", as_index=False, method="coverage"),
        output,
    )


def buffer(output: str) -> None:
    roads = read("roads")
    write(roads.set_geometry(roads.buffer(10, 8)), output)


def geopackage(output: str) -> None:
    buildings = geopandas.read_file("buildings.gpkg", use_arrow=True)
    buildings.to_crs(4326).to_file(output, use_arrow=True)


def geojson(output: str) -> None:
    write(geopandas.read_file("roads.geojson", use_arrow=True), output)


def distance_join(output: str) -> None:
    stops = read("stops", "stop_id")
    pairs = read("buildings").sjoin(
        stops, how="left", predicate="dwithin", distance=100
    )
    write(pairs.drop(columns="index_right"), output)


def overlay_union(output: str) -> None:
    reserves = read("reserves", "id").rename(columns={"id": "reserve_id"})
    write(read("forests").overlay(reserves, how="union", make_valid=False), output)
