"""Sum up a result file, whatever the order of its rows: digest.py FILE CHECK.

CHECK and the printed digest are the JSON forms of the types in digest.go.
"""

import json
import sqlite3
import sys
from contextlib import closing

import duckdb
from queries import text

WHOLE_NUMBERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")


def column(path: str, query: str) -> list[str]:
    """Run a query of one column on a GeoPackage's own tables."""
    with closing(sqlite3.connect(path)) as package:
        return [str(value) for (value,) in package.execute(query)]


def indexed_rows(path: str) -> str:
    """Count the rows in each spatial index of a GeoPackage."""
    trees = column(
        path, "SELECT name FROM sqlite_master WHERE sql LIKE '%USING rtree%'"
    )
    return ", ".join(
        column(path, f'SELECT count(*) FROM "{t}_rowid"')[0] for t in trees
    )


def layers(path: str) -> dict[str, duckdb.DuckDBPyRelation]:
    """Open a file's layers. Writers name a lone layer as they like, so it gets no name."""
    if path.endswith(".parquet"):
        return {"": duckdb.read_parquet(path, file_row_number=True)}
    if path.startswith("postgresql:"):
        duckdb.load_extension("postgres_scanner")
        duckdb.execute(f"ATTACH {text(path)} AS db (TYPE postgres)")
        return {"": duckdb.sql("FROM db.roads")}
    if path.endswith(".csv"):
        shapes = "* REPLACE (ST_GeomFromText(geom) AS geom)"
        return {"": duckdb.read_csv(path).select(shapes)}
    if path.endswith(".pmtiles"):  # a feature is in every tile that it crosses
        return {
            "": duckdb.sql(f"SELECT DISTINCT lit_id, lamp FROM ST_Read({text(path)})")
        }
    if not path.endswith(".gpkg"):
        return {"": duckdb.sql(f"FROM ST_Read({text(path)})")}
    names = column(path, "SELECT table_name FROM gpkg_contents")
    opened = [
        duckdb.sql(f"FROM ST_Read({text(path)}, layer = {text(name)})")
        for name in names
    ]
    labels = [f"{name} " for name in names] if len(names) > 1 else [""]
    return dict(zip(labels, opened, strict=True))


def normalized(layer: duckdb.DuckDBPyRelation) -> duckdb.DuckDBPyRelation:
    """Name the geometry geom, and make numbers doubles so that their width cannot matter."""
    columns = []
    for name, kind in zip(layer.columns, map(str, layer.types), strict=True):
        quoted = '"' + name.replace('"', '""') + '"'
        if kind.startswith("GEOMETRY"):
            columns.append(f"{quoted} AS geom")
        elif kind.removeprefix("U") in WHOLE_NUMBERS:
            columns.append(f"{quoted}::DOUBLE AS {quoted}")
        else:
            columns.append(quoted)
    if not any(str(kind).startswith("GEOMETRY") for kind in layer.types):
        columns.append("NULL::GEOMETRY AS geom")
    return layer.select(", ".join(columns))


def main(path: str, request: str) -> None:
    check = json.loads(request)
    keys, measures = check["keys"] or "0", check["sums"] or []
    weight = f"(1 + hash({keys}) % 1024 / 1024)"
    totals = ["count(*)", f"sum(hash({keys}))"]
    totals += [f"coalesce(fsum(({measure}) * {weight}), 0)" for measure in measures]

    duckdb.load_extension("spatial")
    exact: dict[str, str] = {}
    sums: dict[str, float] = {}
    for name, layer in layers(path).items():
        rows, hashed, *values = (
            normalized(layer).aggregate(", ".join(totals)).fetchall()[0]
        )
        exact[f"{name}row count"] = str(rows)
        if check["keys"]:
            exact[f"{name}hash of the keys"] = str(hashed)
        sums |= {
            f"{name}sum of {m}": value
            for m, value in zip(measures, values, strict=True)
        }
    if check["indexed"]:
        exact["count of indexed rows"] = indexed_rows(path) or "0"
    print("\n" + json.dumps({"exact": exact, "sums": sums}))


if __name__ == "__main__":
    main(*sys.argv[1:])
