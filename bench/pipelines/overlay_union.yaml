name: overlay_union
description: Forests and reserves, each cut by the other, with all that is left of both.
output: out/overlay_union.parquet
pipelines:
  - name: overlay_union
    sources:
      - {id: forests, format: parquet, uri: forests.parquet, crs: 'EPSG:25833'}
      - {id: reserves, format: parquet, uri: reserves.parquet, crs: 'EPSG:25833'}
    base: forests
    steps:
      - {type: intersect_overlay, source: reserves, keep: both, fields: {reserve_id: id}}
    mapping: []
    layers:
      - {layer: overlay_union, crs: 'EPSG:25833'}
