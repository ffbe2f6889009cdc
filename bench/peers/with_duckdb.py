"""The workloads in DuckDB's SQL."""

from collections.abc import Callable

import duckdb
import queries

duckdb.load_extension("spatial")
duckdb.load_extension("postgres_scanner")
duckdb.execute("SET preserve_insertion_order = false")


def job(
    query: str, options: str = "FORMAT parquet, COMPRESSION zstd"
) -> Callable[[str], object]:
    # Binding the path as a parameter would import pandas while being timed.
    return lambda output: duckdb.execute(
        f"COPY ({query}) TO {queries.text(output)} ({options})"
    )


def convert(output: str, statements: str) -> None:
    duckdb.execute(statements.replace("{output}", queries.text(output)))


point_join = job(queries.POINT_JOIN)
summarize = job(queries.SUMMARIZE)
overlay_small = job(queries.cut_by_zones("buildings"))
overlay_coverage = job(queries.cut_by_zones("parcels"))
overlay_lines = job(queries.cut_by_zones("roads"))
erase = job(queries.erase())
distance_join = job(queries.DISTANCE_JOIN)
overlay_union = job(queries.overlay_union())
sort = job(queries.SORT)
spatialbench_8 = job(queries.SPATIALBENCH_8)
spatialbench_9 = job(queries.SPATIALBENCH_9)

dissolve = job("""
    SELECT ward, sum(value) AS value, ST_CoverageUnion_Agg(geometry) AS geometry
    FROM 'parcels.parquet' GROUP BY ward""")

buffer = job(
    "SELECT * REPLACE (ST_Buffer(geometry, 10, 8) AS geometry) FROM 'roads.parquet'"
)

buffer_union = job("""
    SELECT stops, unnest(ST_Dump(merged)).geom AS geometry FROM (
        SELECT count(*) AS stops, ST_Union_Agg(ST_Buffer(geometry, 60, 8)) AS merged
        FROM 'stops.parquet'
    )""")

table = job("""
    SELECT order_id, ordered, quantity, amount, upper(trim(product)) AS product,
        name || ' (' || region || ')' AS buyer,
        CASE upper(status) WHEN 'N' THEN 'new' WHEN 'P' THEN 'paid' WHEN 'S' THEN 'shipped'
            ELSE 'other' END AS stage
    FROM read_csv('orders.csv', header = true, auto_detect = false, columns = {
        order_id: 'BIGINT', customer: 'VARCHAR', ordered: 'DATE', status: 'VARCHAR',
        product: 'VARCHAR', quantity: 'INTEGER', amount: 'DOUBLE'
    }) LEFT JOIN 'customers.csv' ON customer = code
    WHERE status <> 'X' AND amount >= 20""")

geopackage = job(
    """SELECT building_id, kind, height, built,
        ST_Transform(geom, 'EPSG:25833', 'EPSG:4326', always_xy := true) AS geom
    FROM ST_Read('buildings.gpkg')""",
    "FORMAT gdal, DRIVER 'GPKG', SRS 'EPSG:4326'",
)

geojson = job("FROM ST_Read('roads.geojson')")
