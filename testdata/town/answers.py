"""Writes answers.txtar: what each step's example must give.

The answers come from shapely, or are worked out by hand here. None comes from
gander. Run it in this folder, with shapely 2.1 or later.
"""

import csv
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import shapely
from shapely import LineString, Point, Polygon, box
from shapely.geometry import shape
from shapely.ops import substring

Row = Sequence[Any]
Answer = tuple[str, str, Iterable[Row]]
EAST, NORTH = 500000, 6200000
ROUND = 8  # segments in a quarter circle


def features(name: str) -> list[Row]:
    collection = json.loads(Path(f"data/{name}.geojson").read_text())
    return [
        [*f["properties"].values(), shape(f["geometry"])]
        for f in collection["features"]
    ]


def records(name: str) -> list[list[str]]:
    return list(csv.reader(Path(f"data/{name}.csv").read_text().splitlines()))[1:]


def points(name: str) -> list[Row]:
    return [
        [stop, int(buses), Point(float(x), float(y))]
        for stop, buses, x, y in records(name)
    ]


def local(*corners: tuple[int, int]) -> list[tuple[int, int]]:
    return [(EAST + x, NORTH + y) for x, y in corners]


def reshaped(rows: list[Row], **shapes: Any) -> list[Row]:
    return [[*row[:-1], shapes.get(row[0], row[-1])] for row in rows]


def cut(line: LineString, distances: Iterable[float]) -> list[LineString]:
    ends = sorted({0, line.length, *distances})
    return [substring(line, a, b) for a, b in pairwise(ends)]


districts, river, streets, lanes = map(
    features, ["districts", "river", "streets", "cycle_lanes"]
)
parks, ponds, buildings, plots = map(features, ["parks", "ponds", "buildings", "plots"])
stops, old_stops, sightings = points("stops"), points("old_stops"), records("sightings")


def joins() -> Iterator[Answer]:
    people = {district: count for district, count, _ in records("census")}
    yield (
        "attribute_join",
        "name ward people geom",
        ([n, w, people[n], g] for n, w, g in districts),
    )
    yield (
        "http_lookup",
        "name buses next_bus geom",
        ([n, b, f"noon at {n}", g] for n, b, g in stops),
    )
    rows = []
    for *columns, g in buildings:
        metres, _, stop = min((g.distance(s[2]), i, s[0]) for i, s in enumerate(stops))
        rows.append([*columns, stop, metres, g])
    yield "nearest_neighbor", "name use floors stop metres geom", rows
    yield (
        "near_a_stop",
        "name use floors stop metres geom",
        (row for row in rows if row[4] <= 120),
    )
    calls = [
        [buses for _, buses, stop in stops if g.intersects(stop)] for *_, g in districts
    ]
    rows = [
        [n, w, len(c), sum(c), g] for (n, w, g), c in zip(districts, calls, strict=True)
    ]
    yield "spatial_join", "name ward stops buses geom", rows


def overlays() -> Iterator[Answer]:
    parkland, water = (
        shapely.union_all([row[-1] for row in layer]) for layer in (parks, ponds)
    )
    yield "clip", "name ward geom", ([n, w, g & parkland] for n, w, g in districts)
    yield "erase", "name geom", ([n, g - water] for n, g in parks)
    pieces = (
        [n, d, g & area]
        for n, g in parks
        for d, _, area in districts
        if (g & area).area > 0
    )
    yield "intersect_overlay", "name district geom", pieces
    yield (
        "snapshot",
        "name geom",
        ([n, g.buffer(30, ROUND) - parkland] for n, g in parks),
    )


def geometry() -> Iterator[Answer]:
    yield (
        "buffer",
        "name buses geom",
        ([n, b, g.buffer(60 + 10 * b, ROUND)] for n, b, g in stops),
    )
    yield (
        "centroid",
        "name use floors geom",
        ([*row[:-1], row[-1].centroid] for row in buildings),
    )
    yield "densify", "name geom", ([n, g.segmentize(50)] for n, g in lanes)
    yield (
        "dissolve",
        "ward districts geom",
        [
            ["North", "Old Town, Westfield", districts[0][2] | districts[1][2]],
            ["South", "Harbour, Millside", districts[2][2] | districts[3][2]],
        ],
    )
    parts = (
        [n, i, part] for n, g in parks for i, part in enumerate(shapely.get_parts(g), 1)
    )
    yield "explode", "name part geom", parts
    lake = ponds[0][2]
    yield (
        "fill_holes",
        "name depth geom",
        reshaped(ponds, **{"Swan Lake": Polygon(lake.exterior, [lake.interiors[1]])}),
    )
    cells = (
        (i, j)
        for j in range(NORTH // 200, NORTH // 200 + 4)
        for i in range(EAST // 200, EAST // 200 + 6)
    )
    yield (
        "make_grid",
        "grid_x grid_y geom",
        ([i, j, box(200 * i, 200 * j, 200 * i + 200, 200 * j + 200)] for i, j in cells),
    )
    placed = ([b, s, x, y, Point(float(x), float(y))] for b, s, x, y in sightings)
    yield "make_points", "bird seen x y geom", placed
    name, width, course = river[0]
    yield (
        "snap_to_grid",
        "name width geom",
        [[name, width, shapely.set_precision(course, 50)]],
    )
    runs = (course.coords[:8], course.coords[7:])
    yield (
        "subdivide",
        "name width geom",
        ([name, width, LineString(run)] for run in runs),
    )


def lines() -> Iterator[Answer]:
    high, church = (
        LineString(local((60, 520), (1140, 520))),
        LineString(local((880, 40), (880, 760))),
    )
    joined = [
        ["High Street", 50, high],
        *streets[2:4],
        ["Church Lane", 50, church],
        *streets[6:],
    ]
    yield "combine_lines", "name top_speed geom", joined
    overlaid, split = [], []
    for name, speed, g in streets:
        ends = [
            g.project(end)
            for _, lane in lanes
            for end in lane.boundary.geoms
            if g.intersects(end)
        ]
        for piece in cut(g, ends):
            overlaid.append(
                [
                    name,
                    speed,
                    next((n for n, lane in lanes if lane.covers(piece)), None),
                    piece,
                ]
            )
        junctions = [
            g.project(g & other)
            for *_, other in streets
            if other is not g and g.intersects(other)
        ]
        split += [[name, speed, piece] for piece in cut(g, junctions)]
    yield "line_overlay", "name speed lane geom", overlaid
    yield "split_lines", "name speed geom", split
    blocks = shapely.polygonize([shapely.union_all([g for *_, g in streets])]).geoms
    yield "polygonize", "geom", ([g] for g in sorted(blocks, key=lambda g: g.bounds))


def coverages() -> Iterator[Answer]:
    plot = {name: g for name, g in plots}
    problems = {"A": "overlap", "B": "overlap", "E": "gap", "F": "gap"}
    found = (
        [n, *([problems[n], "*", "*"] if n in problems else [None] * 3), g]
        for n, g in plots
    )
    yield "check_geometry", "name problem problem_x problem_y geom", found
    # The overlap and the gap are triangles, whose two slanting sides outweigh the third.
    yield (
        "clean_coverage",
        "name geom",
        reshaped(plots, B=plot["B"] - plot["A"], F=plot["F"].envelope),
    )
    kept = [row for row in plots if row[0] != "strip"]
    yield "eliminate_slivers", "name geom", reshaped(kept, C=plot["C"] | plot["strip"])
    simple = shapely.coverage_simplify(
        [g for *_, g in districts], 90, simplify_boundary=False
    )
    yield (
        "simplify",
        "name ward geom",
        ([n, w, g] for (n, w, _), g in zip(districts, simple, strict=True)),
    )


def tables() -> Iterator[Answer]:
    yield (
        "attributes",
        "name floors footprint floor_space geom",
        ([n, f, g.area, g.area * f, g] for n, _, f, g in buildings),
    )
    changes = [
        "unchanged",
        "changed",
        "changed",
        "added",
        "unchanged",
        "unchanged",
        "removed",
    ]
    yield (
        "detect_changes",
        "name buses change geom",
        (
            [n, b, c, g]
            for (n, b, g), c in zip([*stops, old_stops[-1]], changes, strict=True)
        ),
    )
    yield "filter", "name use floors geom", (row for row in buildings if row[2] >= 3)
    yield (
        "limit",
        "name use floors geom",
        sorted(buildings, key=lambda row: -row[2])[:3],
    )
    yield (
        "merge",
        "name depth width geom",
        [
            *([n, d, None, g] for n, d, g in ponds),
            *([n, None, w, g] for n, w, g in river),
        ],
    )
    firsts = sightings[:2] + sightings[3:]
    yield (
        "remove_duplicates",
        "bird seen x y",
        firsts,
    )
    yield "sort", "name buses geom", sorted(stops, key=lambda row: (-row[1], row[0]))


def spell(cell: Any) -> str:
    if isinstance(cell, shapely.Geometry):
        return str(shapely.to_wkt(cell, rounding_precision=8))
    return "NULL" if cell is None else str(cell)


def main() -> None:
    text = ["Written by answers.py."]
    for group in (joins, overlays, geometry, lines, coverages, tables):
        for name, columns, rows in group():
            text += [
                f"-- {name} --",
                columns.replace(" ", " | "),
                *(" | ".join(map(spell, row)) for row in rows),
            ]
    Path("answers.txtar").write_text("\n".join(text) + "\n")


if __name__ == "__main__":
    main()
