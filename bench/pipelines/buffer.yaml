name: buffer
description: Roads by 10 m.
output: out/buffer.parquet
pipelines:
  - name: buffer
    sources:
      - {id: roads, format: parquet, uri: roads.parquet, crs: 'EPSG:25833'}
    base: roads
    steps:
      - {type: buffer, distance: 10}
    mapping: []
    layers:
      - {layer: buffer, crs: 'EPSG:25833'}
