name: spatialbench_8
description: Buildings get the number of pickups within 0.0045 degrees, most first.
output: out/spatialbench_8.parquet
pipelines:
  # The query measures in degrees as if on a plane, so the sources get no CRS.
  - sources:
      - {id: buildings, format: parquet, uri: spatialbench_buildings.parquet, geom_field: b_boundary}
      - {id: trips, format: parquet, uri: spatialbench_trips.parquet, geom_field: t_pickuploc}
    base: buildings
    steps:
      - {type: spatial_join, source: trips, match: summarize, distance: 0.0045, fields: {pickups: {how: count}}}
      - {type: filter, where: pickups > 0}
      - {type: sort, by: [{from: pickups, descending: true}, b_buildingkey]}
    layer: spatialbench_8
