name: geopackage
description: Buildings, GeoPackage to GeoPackage, reprojected and indexed.
output: out/geopackage.gpkg
pipelines:
  - name: geopackage
    sources:
      - {id: buildings, format: gpkg, uri: buildings.gpkg, layer: buildings, crs: 'EPSG:25833'}
    base: buildings
    mapping:
      - {to: building_id, from: building_id}
      - {to: kind, from: kind}
      - {to: height, from: height}
      - {to: built, from: built}
    layers:
      - {layer: geopackage, crs: 'EPSG:4326'}
