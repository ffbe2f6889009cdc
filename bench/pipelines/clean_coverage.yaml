name: clean_coverage
description: Misaligned polygons, gaps to 2 m.
output: out/clean_coverage.parquet
pipelines:
  - name: clean_coverage
    sources:
      - {id: misaligned, format: parquet, uri: misaligned.parquet, crs: 'EPSG:25833'}
    base: misaligned
    steps:
      - {type: clean_coverage, max_gap_width: 2}
    mapping: []
    layers:
      - {layer: clean_coverage, crs: 'EPSG:25833'}
