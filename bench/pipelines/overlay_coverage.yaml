name: overlay_coverage
description: Parcels cut by zones.
output: out/overlay_coverage.parquet
pipelines:
  - name: overlay_coverage
    sources:
      - {id: parcels, format: parquet, uri: parcels.parquet, crs: 'EPSG:25833'}
      - {id: zones, format: parquet, uri: zones.parquet, crs: 'EPSG:25833'}
    base: parcels
    steps:
      - {type: intersect_overlay, source: zones, fields: {zone_id: zone_id, zone_name: zone_name}}
    mapping: []
    layers:
      - {layer: overlay_coverage, crs: 'EPSG:25833'}
