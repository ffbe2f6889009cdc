name: split_lines
description: Roads at every crossing.
output: out/split_lines.parquet
pipelines:
  - name: split_lines
    sources:
      - {id: roads, format: parquet, uri: roads.parquet, crs: 'EPSG:25833'}
    base: roads
    steps:
      - {type: split_lines}
    mapping: []
    layers:
      - {layer: split_lines, crs: 'EPSG:25833'}
