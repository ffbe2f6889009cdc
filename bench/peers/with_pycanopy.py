"""The workloads in PyCanopy, on Polars frames."""

import polars as pl
import pyarrow.parquet as pq
import pycanopy
from pycanopy import SpatialFrame, wkb_points_to_xy


def points(frame: pl.DataFrame, column: str = "geometry") -> pl.DataFrame:
    x, y = wkb_points_to_xy(frame[column])
    return frame.with_columns(x=x, y=y)


def polygons(
    frame: pl.DataFrame, column: str = "geometry"
) -> pycanopy.SpatialLazyFrame:
    return SpatialFrame.from_wkb_polygons(frame, column).lazy()


def write(frame: pl.DataFrame, output: str, like: str) -> None:
    """Write GeoParquet with the geometry metadata of an input."""
    frame.write_parquet(
        output, metadata={"geo": pq.read_metadata(like).metadata[b"geo"].decode()}
    )


def point_join(output: str) -> None:
    trips = points(pl.read_parquet("trips.parquet"))
    zones = pl.read_parquet(
        "zones.parquet", columns=["zone_id", "zone_name", "geometry"]
    )
    joined = polygons(zones).within_join(trips, "x", "y")
    kept = [name for name in trips.columns if name not in ("x", "y")]
    write(
        joined.select(*kept, "zone_id", "zone_name").collect(),
        output,
        like="trips.parquet",
    )


def summarize(output: str) -> None:
    trips = points(pl.read_parquet("trips.parquet", columns=["fare", "geometry"]))
    zones = pl.read_parquet("zones.parquet")
    groups = polygons(zones).within_join(trips, "x", "y").group_by("zone_id")
    totals = groups.agg(trips=pycanopy.agg.count(), fares=pycanopy.agg.sum("fare"))
    result = zones.join(totals, on="zone_id", how="left")
    write(
        result.with_columns(pl.col("trips").fill_null(0)), output, like="zones.parquet"
    )


def distance_join(output: str) -> None:
    stops = points(pl.read_parquet("stops.parquet", columns=["stop_id", "geometry"]))
    buildings = pl.read_parquet("buildings.parquet")
    near = polygons(buildings).polygon_within_distance_join(stops, "x", "y", 100)
    pairs = near.select("building_id", "stop_id").collect()
    write(
        buildings.join(pairs, on="building_id", how="left"),
        output,
        like="buildings.parquet",
    )


def pickups(*columns: str) -> pl.DataFrame:
    trips = pl.read_parquet(
        "spatialbench_trips.parquet", columns=[*columns, "t_pickuploc"]
    )
    return points(trips, "t_pickuploc")


def spatialbench_buildings() -> pycanopy.SpatialLazyFrame:
    return polygons(pl.read_parquet("spatialbench_buildings.parquet"), "b_boundary")


def spatialbench_8(output: str) -> None:
    near = spatialbench_buildings().polygon_within_distance_join(
        pickups(), "x", "y", 0.0045
    )
    counts = near.group_by("b_buildingkey", "b_name").agg(pickups=pycanopy.agg.count())
    counts.sort("pickups", "b_buildingkey", descending=[True, False]).write_parquet(
        output
    )


def spatialbench_9(output: str) -> None:
    columns = ["b_buildingkey", "b_boundary"]
    buildings = pl.read_parquet("spatialbench_many_buildings.parquet", columns=columns)
    pairs = SpatialFrame.from_wkb_polygons(buildings, "b_boundary").intersects_pairs(
        "b_buildingkey"
    )
    pairs.columns = [
        "b_buildingkey",
        "other_key",
        "area",
        "other_area",
        "shared",
        "iou",
    ]
    ranked = pairs.sort(
        "iou", "b_buildingkey", "other_key", descending=[True, False, False]
    )
    ranked.write_parquet(output)


def spatialbench_12(output: str) -> None:
    trips = pickups("t_tripkey")
    pairs = spatialbench_buildings().polygon_knn_join(
        trips, "x", "y", 5, sorted_output=True
    )
    kept = pairs.select(
        "t_tripkey", "b_buildingkey", "b_name", "distance_to_polygon", "t_pickuploc"
    )
    kept.collect().rename({"distance_to_polygon": "distance"}).write_parquet(output)
