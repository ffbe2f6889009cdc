name: simplify_shared
description: Parcels by 15 m, borders kept shared.
output: out/simplify_shared.parquet
pipelines:
  - name: simplify_shared
    sources:
      - {id: parcels, format: parquet, uri: parcels.parquet, crs: 'EPSG:25833'}
    base: parcels
    steps:
      - {type: simplify, tolerance: 15, shared_boundaries: true}
    mapping: []
    layers:
      - {layer: simplify_shared, crs: 'EPSG:25833'}
