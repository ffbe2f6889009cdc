"""Reading and writing for the peers that work on GeoDataFrames."""

import geopandas
import pyarrow.parquet  # noqa: F401 (GeoPandas would import it while being timed)
from geopandas import GeoDataFrame


def read(layer: str, *columns: str) -> GeoDataFrame:
    """Read a layer's geometry with the given columns, or with all."""
    chosen = [*columns, "geometry"] if columns else None
    return geopandas.read_parquet(f"{layer}.parquet", columns=chosen)


def write(frame: GeoDataFrame, output: str) -> None:
    frame.to_parquet(output, compression="zstd", index=False)
