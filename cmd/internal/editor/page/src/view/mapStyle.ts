// How the map looks: the optional basemap, the input beneath, the rows, and the selected one on top.
import {
  type ExpressionSpecification,
  type LayerSpecification,
  MercatorCoordinate,
  type SourceSpecification,
  type StyleSpecification,
} from "maplibre-gl";
import type { Rows } from "../api";
import { catalog } from "../model/schema";

export interface Scene {
  rows?: Rows;
  input?: Rows;
  selected?: number;
  basemap: boolean;
  dark: boolean;
}

const tileURL = (rows: Rows) => new URL(`api/previews/${rows.id}/tiles/`, location.href).href + "{z}/{x}/{y}";

const tilesOf = (rows: Rows): SourceSpecification => ({
  type: "vector",
  tiles: [tileURL(rows)],
  maxzoom: 22,
});

/** Points grow with the room that each has on average, so that a crowd stays a crowd of dots. */
function radiusOf({ count, bounds }: Rows): ExpressionSpecification {
  const [west, south, east, north] = bounds ?? [0, 0, 0, 0];
  const [a, b] = [MercatorCoordinate.fromLngLat([west, north]), MercatorCoordinate.fromLngLat([east, south])];
  const spacing = (512 * Math.max(b.x - a.x, b.y - a.y)) / Math.sqrt(count);
  const zoomFor = (pixels: number) => Math.log2(pixels / (spacing || 512));
  return ["interpolate", ["linear"], ["zoom"], zoomFor(4), 1.9, zoomFor(24), 4];
}

function layersOf(
  id: string,
  source: string,
  color: string,
  radius: ExpressionSpecification | number,
  weight = 1,
  only: ExpressionSpecification | true = true,
): LayerSpecification[] {
  const of = (name: string, types: string[], layer = "rows") => ({
    id: `${id}-${name}`,
    source,
    "source-layer": layer,
    filter: ["all", only, ["in", ["geometry-type"], ["literal", types]]] as ExpressionSpecification,
  });
  return [
    { ...of("fill", ["Polygon"]), type: "fill", paint: { "fill-color": color, "fill-opacity": 0.25 } },
    { ...of("edge", ["Polygon"]), type: "line", paint: { "line-color": color, "line-width": weight } },
    { ...of("line", ["LineString"]), type: "line", paint: { "line-color": color, "line-width": weight + 1 } },
    {
      ...of("point", ["Point"]),
      type: "circle",
      paint: { "circle-color": color, "circle-opacity": 0.85, "circle-radius": radius },
    },
    { ...of("speck", ["Point"], "specks"), type: "circle", paint: { "circle-color": color, "circle-radius": 0.5 + weight } },
  ];
}

export function styleOf({ rows, input, selected, basemap, dark }: Scene): StyleSpecification {
  const style: StyleSpecification = { version: 8, sources: {}, layers: [] };
  if (basemap && !rows?.plain) {
    const attribution = "© OpenStreetMap contributors";
    style.sources.basemap = {
      type: "raster",
      tiles: [catalog.basemap + "/{z}/{x}/{y}.png"],
      tileSize: 256,
      maxzoom: 19,
      attribution,
    };
    style.layers.push({
      id: "basemap",
      source: "basemap",
      type: "raster",
      paint: { "raster-saturation": -0.8, "raster-opacity": dark ? 0.3 : 0.7 },
    });
  }
  if (input?.bounds) {
    style.sources.input = tilesOf(input);
    style.layers.push(...layersOf("input", "input", dark ? "#6f7a80" : "#a3aaad", radiusOf(input)));
  }
  if (rows?.bounds) {
    style.sources.rows = tilesOf(rows);
    style.layers.push(...layersOf("rows", "rows", dark ? "#4fc4b0" : "#17796b", radiusOf(rows)));
    if (selected !== undefined)
      style.layers.push(...layersOf("selected", "rows", "#ee8a1d", 6, 2.5, ["==", ["get", "row"], selected]));
  }
  return style;
}
