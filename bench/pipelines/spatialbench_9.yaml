name: spatialbench_9
description: Pairs of buildings that meet, by falling ratio of intersection to union.
output: out/spatialbench_9.parquet
pipelines:
  # The query measures in degrees as if on a plane, so the source gets no CRS.
  - sources:
      - {id: buildings, format: parquet, uri: spatialbench_many_buildings.parquet, geom_field: b_boundary}
    base: buildings
    steps:
      - {type: attributes, columns: [{to: shape, expr: ST_AsWKB(geom)}], drop: [b_name]}
      - {type: snapshot, id: others}
      - {type: attributes, drop: [shape]}
      - {type: spatial_join, source: others, match: all, fields: {other_key: b_buildingkey, other: shape}}
      - {type: filter, where: b_buildingkey < other_key}
      - type: attributes
        columns:
          - {to: area, expr: ST_Area(geom)}
          - {to: other_area, expr: ST_Area(ST_GeomFromWKB(other))}
          - {to: shared, expr: "ST_Area(ST_Intersection(geom, ST_GeomFromWKB(other)))"}
          - {to: iou, expr: shared / (area + other_area - shared)}
        drop: [other]
      - {type: sort, by: [{from: iou, descending: true}, b_buildingkey, other_key]}
    layer: spatialbench_9
