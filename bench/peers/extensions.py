"""Install the DuckDB extensions that the peers load, from their Python packages."""

from duckdb_extensions import import_extension

for name in ("spatial", "postgres_scanner"):  # duck soup loads both on every run
    import_extension(name)
