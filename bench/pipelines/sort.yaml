name: sort
description: Trips by payment, then by falling fare.
output: out/sort.parquet
pipelines:
  - name: sort
    sources:
      - {id: trips, format: parquet, uri: trips.parquet, crs: 'EPSG:25833'}
    base: trips
    steps:
      - {type: sort, by: [payment, {from: fare, descending: true}, trip_id]}
    mapping: []
    layers:
      - {layer: sort, crs: 'EPSG:25833'}
