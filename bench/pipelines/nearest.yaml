name: nearest
description: Buildings get the nearest stop.
output: out/nearest.parquet
pipelines:
  - name: nearest
    sources:
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
      - {id: stops, format: parquet, uri: stops.parquet, crs: 'EPSG:25833'}
    base: buildings
    steps:
      - {type: nearest_neighbor, source: stops, distance_field: distance, fields: {stop_id: stop_id}}
    mapping: []
    layers:
      - {layer: nearest, crs: 'EPSG:25833'}
