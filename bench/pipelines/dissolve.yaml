name: dissolve
description: Parcels into wards.
output: out/dissolve.parquet
pipelines:
  - name: dissolve
    sources:
      - {id: parcels, format: parquet, uri: parcels.parquet, crs: 'EPSG:25833'}
    base: parcels
    steps:
      - {type: dissolve, by: [ward], aggregates: [{from: value, how: sum}]}
    mapping: []
    layers:
      - {layer: dissolve, crs: 'EPSG:25833'}
