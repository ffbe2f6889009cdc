name: geopackage
description: Buildings, GeoPackage to GeoPackage, reprojected and indexed.
output: out/geopackage.gpkg
pipelines:
  - name: geopackage
    sources:
      - {id: buildings, format: gpkg, uri: buildings.gpkg, layer: buildings, crs: 'EPSG:25833'}
    base: buildings
    mapping: []
    layers:
      - {layer: geopackage, crs: 'EPSG:4326'}
