name: erase
description: Parcels minus buildings.
output: out/erase.parquet
pipelines:
  - name: erase
    sources:
      - {id: parcels, format: parquet, uri: parcels.parquet, crs: 'EPSG:25833'}
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
    base: parcels
    steps:
      - {type: erase, source: buildings}
    mapping: []
    layers:
      - {layer: erase, crs: 'EPSG:25833'}
