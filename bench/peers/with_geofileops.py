"""The workloads in geofileops, from GeoPackage to GeoPackage."""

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


def overlay_small(output: str) -> None:
    cut_by_zones("buildings", output)


def overlay_coverage(output: str) -> None:
    cut_by_zones("parcels", output)


def overlay_lines(output: str) -> None:
    cut_by_zones("roads", output)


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
