name: buffer_union
description: Stops by 60 m, dissolved, exploded.
output: out/buffer_union.parquet
pipelines:
  - name: buffer_union
    sources:
      - {id: stops, format: parquet, uri: stops.parquet, crs: 'EPSG:25833'}
    base: stops
    steps:
      - {type: buffer, distance: 60}
      - {type: dissolve, aggregates: [{how: count, to: stops}]}
      - {type: explode}
    mapping: []
    layers:
      - {layer: buffer_union, crs: 'EPSG:25833'}
