name: summarize
description: Zones get the count and fare sum of their trips.
output: out/summarize.parquet
pipelines:
  - name: summarize
    sources:
      - {id: zones, format: parquet, uri: zones.parquet, crs: 'EPSG:25833'}
      - {id: trips, format: parquet, uri: trips.parquet, crs: 'EPSG:25833'}
    base: zones
    steps:
      - type: spatial_join
        source: trips
        match: summarize
        fields:
          trips: {how: count}
          fares: {from: fare, how: sum}
    mapping: []
    layers:
      - {layer: summarize, crs: 'EPSG:25833'}
