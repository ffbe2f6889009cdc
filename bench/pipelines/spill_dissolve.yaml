name: spill_dissolve
description: Each owner's ponds as one row.
output: out/spill_dissolve.csv
pipelines:
  - name: spill_dissolve
    sources:
      - {id: ponds, format: parquet, uri: ponds.parquet, crs: 'EPSG:25833'}
    base: ponds
    steps:
      - {type: dissolve, by: [owner], aggregates: [{from: depth, how: sum}]}
      - {type: attributes, columns: [{to: area, expr: ST_Area(geom)}]}
      - {type: centroid}
    mapping:
      - {to: owner, from: owner}
      - {to: depth, from: depth}
      - {to: area, from: area}
    layers:
      - {layer: spill_dissolve}
