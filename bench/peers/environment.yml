# The peers. `make bench` installs them into .deps/bench.
channels: [conda-forge]
dependencies:
  - python=3.12
  - gdal=3.13.2
  - libgdal-arrow-parquet=3.13.2
  - geofileops=0.11.1
  - geopandas=1.2.0
  - geos=3.14.1
  - pandas=3.0.6
  - pyarrow=25.0.0
  - pyogrio=0.13.0
  - shapely=2.2.0
  - pip
  - pip:
      - duck-soup-etl==1.7.11
      - duckdb==1.5.5
      - duckdb-extensions==1.5.5
      - duckdb-extension-postgres-scanner==1.5.5
      - duckdb-extension-spatial==1.5.5
      - polars==2.2.0
      - pycanopy==0.4.1
      - sedonadb[geopandas]==0.5.0
      - spatialbench-cli==0.2.0
