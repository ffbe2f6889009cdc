"""The workloads in geofileops, from GeoPackage to GeoPackage."""

from functools import partial

import geofileops


def cut_by_zones(layer: str, output: str) -> None:
    geofileops.intersection(
        f"{layer}.gpkg",
        "zones.gpkg",
        output,
        input1_columns_prefix="",
        input2_columns=["zone_id", "zone_name"],
        input2_columns_prefix="",
    )


overlay_small = partial(cut_by_zones, "buildings")
overlay_coverage = partial(cut_by_zones, "parcels")
overlay_lines = partial(cut_by_zones, "roads")


def erase(output: str) -> None:
    geofileops.difference("parcels.gpkg", "buildings.gpkg", output)


def overlay_union(output: str) -> None:
    geofileops.union(
        "forests.gpkg",
        "reserves.gpkg",
        output,
        input1_columns_prefix="",
        input2_columns=["id"],
        input2_columns_prefix="reserve_",
    )
