name: distance_join
description: Buildings paired with every stop within 100 m.
output: out/distance_join.parquet
pipelines:
  - name: distance_join
    sources:
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
      - {id: stops, format: parquet, uri: stops.parquet, crs: 'EPSG:25833'}
    base: buildings
    steps:
      - {type: spatial_join, source: stops, match: all, distance: 100, fields: {stop_id: stop_id}}
    mapping: []
    layers:
      - {layer: distance_join, crs: 'EPSG:25833'}
