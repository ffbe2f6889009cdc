name: spill_sort
description: Ponds by depth.
output: out/spill_sort.csv
pipelines:
  - name: spill_sort
    sources:
      - {id: ponds, format: parquet, uri: ponds.parquet, crs: 'EPSG:25833'}
    base: ponds
    steps:
      - {type: sort, by: [depth]}
      - {type: attributes, columns: [{to: area, expr: ST_Area(geom)}]}
      - {type: centroid}
    mapping:
      - {to: pond_id, from: pond_id}
      - {to: area, from: area}
    layers:
      - {layer: spill_sort}
