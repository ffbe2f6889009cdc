"""The workloads in SedonaDB's SQL."""

from collections.abc import Callable

import queries
import sedonadb

database = sedonadb.connect()

# A CASE over geometries gives plain bytes.
AS_GEOMETRY = "ST_SetSRID(ST_GeomFromWKB({}), 25833)"


def job(query: str) -> Callable[[str], None]:
    return lambda output: database.sql(query).to_parquet(output)


point_join = job(queries.POINT_JOIN)
summarize = job(queries.SUMMARIZE)
overlay_small = job(queries.cut_by_zones("buildings"))
overlay_coverage = job(queries.cut_by_zones("parcels"))
overlay_lines = job(queries.cut_by_zones("roads"))
erase = job(queries.erase(AS_GEOMETRY))
distance_join = job(queries.DISTANCE_JOIN)
overlay_union = job(queries.overlay_union(AS_GEOMETRY))
sort = job(queries.SORT)
spatialbench_8 = job(queries.SPATIALBENCH_8)
spatialbench_9 = job(queries.SPATIALBENCH_9)

buffer = job("""
    SELECT * EXCLUDE (geometry), ST_Buffer(geometry, 10, 'quad_segs=8') AS geometry
    FROM 'roads.parquet'""")

nearest_5 = job("""
    SELECT b.*, s.stop_id, ST_Distance(b.geometry, s.geometry) AS distance
    FROM 'buildings.parquet' b JOIN 'stops.parquet' s ON ST_KNN(b.geometry, s.geometry, 5, false)""")

spatialbench_12 = job("""
    SELECT t.t_tripkey, b.b_buildingkey, b.b_name, ST_Distance(t.pickup, b.shape) AS distance,
        t.t_pickuploc
    FROM (
        SELECT t_tripkey, t_pickuploc, ST_GeomFromWKB(t_pickuploc) AS pickup
        FROM 'spatialbench_trips.parquet'
    ) t JOIN (
        SELECT b_buildingkey, b_name, ST_GeomFromWKB(b_boundary) AS shape
        FROM 'spatialbench_buildings.parquet'
    ) b ON ST_KNN(t.pickup, b.shape, 5, false)
    ORDER BY distance, b.b_buildingkey""")
