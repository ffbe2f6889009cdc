# Which buildings lie within 120 m of a bus stop, and which stop is it?
sources:
  - {id: buildings, uri: data/buildings.geojson}
  - {id: stops, uri: data/stops.csv, x_field: x, y_field: y, crs: 'EPSG:25832'}
base: buildings
steps:
  - type: nearest_neighbor
    source: stops
    fields: {stop: name}
    distance_field: metres
  - type: filter
    where: metres <= 120
output: {path: first.gpkg, layer: near_a_stop}
