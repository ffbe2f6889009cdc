name: geojson
description: Roads, GeoJSON to GeoParquet.
output: out/geojson.parquet
pipelines:
  - name: geojson
    sources:
      - {id: roads, format: geojson, uri: roads.geojson, crs: 'EPSG:25833'}
    base: roads
    mapping: []
    layers:
      - {layer: geojson, crs: 'EPSG:25833'}
