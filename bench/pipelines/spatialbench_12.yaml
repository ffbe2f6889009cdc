name: spatialbench_12
description: Pickups paired with their 5 nearest buildings, closest pairs first.
output: out/spatialbench_12.parquet
pipelines:
  # The query measures in degrees as if on a plane, so the sources get no CRS.
  - sources:
      - {id: trips, format: parquet, uri: spatialbench_trips.parquet, geom_field: t_pickuploc}
      - {id: buildings, format: parquet, uri: spatialbench_buildings.parquet, geom_field: b_boundary}
    base: trips
    steps:
      - type: nearest_neighbor
        source: buildings
        k: 5
        distance_field: distance
        fields: {b_buildingkey: b_buildingkey, b_name: b_name}
      - {type: sort, by: [distance, b_buildingkey]}
    mapping:
      - {to: t_tripkey, from: t_tripkey}
      - {to: b_buildingkey, from: b_buildingkey}
      - {to: b_name, from: b_name}
      - {to: distance, from: distance}
    layer: spatialbench_12
