"""The SQL that DuckDB and SedonaDB have in common."""

POINT_JOIN = """
    SELECT t.*, z.zone_id, z.zone_name
    FROM 'trips.parquet' t LEFT JOIN 'zones.parquet' z ON ST_Intersects(t.geometry, z.geometry)"""

SUMMARIZE = """
    SELECT z.*, coalesce(s.trips, 0) AS trips, s.fares
    FROM 'zones.parquet' z LEFT JOIN (
        SELECT z.zone_id, count(*) AS trips, sum(t.fare) AS fares
        FROM 'trips.parquet' t JOIN 'zones.parquet' z ON ST_Intersects(t.geometry, z.geometry)
        GROUP BY z.zone_id
    ) s ON z.zone_id = s.zone_id"""

DISTANCE_JOIN = """
    SELECT b.*, s.stop_id
    FROM 'buildings.parquet' b
    LEFT JOIN 'stops.parquet' s ON ST_DWithin(b.geometry, s.geometry, 100)"""

SORT = "SELECT * FROM 'trips.parquet' ORDER BY payment, fare DESC, trip_id"

SPATIALBENCH_8 = """
    SELECT b.b_buildingkey, b.b_name, count(*) AS pickups
    FROM 'spatialbench_trips.parquet' t JOIN 'spatialbench_buildings.parquet' b
        ON ST_DWithin(ST_GeomFromWKB(t.t_pickuploc), ST_GeomFromWKB(b.b_boundary), 0.0045)
    GROUP BY b.b_buildingkey, b.b_name
    ORDER BY pickups DESC, b.b_buildingkey"""

SPATIALBENCH_9 = """
    WITH shapes AS (
        SELECT b_buildingkey, ST_GeomFromWKB(b_boundary) AS shape
        FROM 'spatialbench_many_buildings.parquet'
    )
    SELECT *, shared / (area + other_area - shared) AS iou FROM (
        SELECT a.b_buildingkey, b.b_buildingkey AS other_key,
            ST_Area(a.shape) AS area, ST_Area(b.shape) AS other_area,
            ST_Area(ST_Intersection(a.shape, b.shape)) AS shared
        FROM shapes a JOIN shapes b ON ST_Intersects(a.shape, b.shape)
        WHERE a.b_buildingkey < b.b_buildingkey
    )
    ORDER BY iou DESC, b_buildingkey, other_key"""


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def cut_by_zones(layer: str) -> str:
    return f"""
        SELECT a.* EXCLUDE (geometry), z.zone_id, z.zone_name,
            ST_Intersection(a.geometry, z.geometry) AS geometry
        FROM '{layer}.parquet' a JOIN 'zones.parquet' z ON ST_Intersects(a.geometry, z.geometry)"""


def remainder(layer: str, key: str, masks: str, shape: str) -> str:
    """What the masks leave of a layer. Shape is a template that makes a CASE a geometry."""
    left = "CASE WHEN m.mask IS NULL THEN a.geometry ELSE ST_Difference(a.geometry, m.mask) END"
    return f"""
        SELECT * FROM (
            SELECT a.* EXCLUDE (geometry), {shape.format(left)} AS geometry
            FROM '{layer}.parquet' a LEFT JOIN (
                SELECT a.{key} AS owner, ST_Union_Agg(b.geometry) AS mask
                FROM '{layer}.parquet' a
                JOIN '{masks}.parquet' b ON ST_Intersects(a.geometry, b.geometry)
                GROUP BY a.{key}
            ) m ON a.{key} = m.owner
        ) WHERE NOT ST_IsEmpty(geometry)"""


def erase(shape: str = "{}") -> str:
    return remainder("parcels", "parcel_id", "buildings", shape)


def overlay_union(shape: str = "{}") -> str:
    return f"""
        SELECT f.id, f.name, r.id AS reserve_id, ST_Intersection(f.geometry, r.geometry) AS geometry
        FROM 'forests.parquet' f JOIN 'reserves.parquet' r ON ST_Intersects(f.geometry, r.geometry)
        UNION ALL SELECT id, name, NULL AS reserve_id, geometry
        FROM ({remainder("forests", "id", "reserves", shape)})
        UNION ALL SELECT NULL AS forest_id, NULL AS name, id AS reserve_id, geometry
        FROM ({remainder("reserves", "id", "forests", shape)})"""
