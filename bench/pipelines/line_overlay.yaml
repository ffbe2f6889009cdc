name: line_overlay
description: Roads with their lit stretches.
output: out/line_overlay.parquet
pipelines:
  - name: line_overlay
    sources:
      - {id: roads, format: parquet, uri: roads.parquet, crs: 'EPSG:25833'}
      - {id: lit, format: parquet, uri: lit.parquet, crs: 'EPSG:25833'}
    base: roads
    steps:
      - {type: line_overlay, source: lit, fields: {lit_id: lit_id, lamp: lamp}}
    mapping: []
    layers:
      - {layer: line_overlay, crs: 'EPSG:25833'}
