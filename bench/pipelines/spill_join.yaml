name: spill_join
description: Ponds with every marsh that they meet.
output: out/spill_join.csv
pipelines:
  - name: spill_join
    sources:
      - {id: ponds, format: parquet, uri: ponds.parquet, crs: 'EPSG:25833'}
      - {id: marshes, format: parquet, uri: marshes.parquet, crs: 'EPSG:25833'}
    base: ponds
    steps:
      - {type: spatial_join, source: marshes, match: all, fields: {marsh_id: pond_id}}
      - {type: attributes, columns: [{to: area, expr: ST_Area(geom)}]}
      - {type: centroid}
    mapping:
      - {to: pond_id, from: pond_id}
      - {to: marsh_id, from: marsh_id}
      - {to: area, from: area}
    layers:
      - {layer: spill_join}
