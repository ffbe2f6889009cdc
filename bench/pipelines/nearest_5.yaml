name: nearest_5
description: Buildings paired with their 5 nearest stops.
output: out/nearest_5.parquet
pipelines:
  - name: nearest_5
    sources:
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
      - {id: stops, format: parquet, uri: stops.parquet, crs: 'EPSG:25833'}
    base: buildings
    steps:
      - {type: nearest_neighbor, source: stops, k: 5, distance_field: distance, fields: {stop_id: stop_id}}
    mapping: []
    layers:
      - {layer: nearest_5, crs: 'EPSG:25833'}
