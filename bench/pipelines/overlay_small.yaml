name: overlay_small
description: Buildings cut by zones.
output: out/overlay_small.parquet
pipelines:
  - name: overlay_small
    sources:
      - {id: buildings, format: parquet, uri: buildings.parquet, crs: 'EPSG:25833'}
      - {id: zones, format: parquet, uri: zones.parquet, crs: 'EPSG:25833'}
    base: buildings
    steps:
      - {type: intersect_overlay, source: zones, fields: {zone_id: zone_id, zone_name: zone_name}}
    mapping: []
    layers:
      - {layer: overlay_small, crs: 'EPSG:25833'}
