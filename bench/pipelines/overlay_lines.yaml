name: overlay_lines
description: Roads cut by zones.
output: out/overlay_lines.parquet
pipelines:
  - name: overlay_lines
    sources:
      - {id: roads, format: parquet, uri: roads.parquet, crs: 'EPSG:25833'}
      - {id: zones, format: parquet, uri: zones.parquet, crs: 'EPSG:25833'}
    base: roads
    steps:
      - {type: intersect_overlay, source: zones, fields: {zone_id: zone_id, zone_name: zone_name}}
    mapping: []
    layers:
      - {layer: overlay_lines, crs: 'EPSG:25833'}
