name: overlay_union
description: Buildings and parcels, each cut by the other, with all that is left of both.
output: out/overlay_union.parquet
pipelines:
  - name: overlay_union
    sources:
      - {id: parcels, format: parquet, uri: parcels.parquet, crs: 'EPSG:25833'}
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
    base: parcels
    steps:
      - {type: intersect_overlay, source: buildings, keep: both, fields: {building_id: building_id}}
    mapping: []
    layers:
      - {layer: overlay_union, crs: 'EPSG:25833'}
