name: point_join
description: Trips get their zone.
output: out/point_join.parquet
pipelines:
  - name: point_join
    sources:
      - {id: trips, format: parquet, uri: trips.parquet, crs: 'EPSG:25833'}
      - {id: zones, format: parquet, uri: zones.parquet, crs: 'EPSG:25833'}
    base: trips
    steps:
      - {type: spatial_join, source: zones, fields: {zone_id: zone_id, zone_name: zone_name}}
    mapping: []
    layers:
      - {layer: point_join, crs: 'EPSG:25833'}
