// The map of the previewed rows, drawn from the server's tiles.
import { effect, signal } from "@preact/signals";
import { AttributionControl, LngLat, Map as MapLibre, NavigationControl, Popup, ScaleControl, setWorkerUrl } from "maplibre-gl";
import { render } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Bounds, get, type Row } from "../api";
import { inputRows, rows, selectedRow } from "../model/preview";
import { attempt } from "../model/state";
import { FeaturePopup } from "./FeaturePopup";
import { IconButton } from "./icons";
import { styleOf } from "./mapStyle";

const darkScheme = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(darkScheme.matches);
darkScheme.addEventListener("change", () => (isDark.value = darkScheme.matches));

const showsBasemap = signal(false);
const isDrawing = signal(false);
/** How many of the rows are in view, once the map has drawn them. */
const drawn = signal<number | undefined>(undefined);
/** Counting is for those who cannot see the map, and not worth the time past this many rows. */
const mostCounted = 2000;

/** It stops at street level, except on a plain plane, whose units may be of any size. */
const fit = (map: MapLibre, bounds: Bounds, maxZoom = rows.peek()?.plain ? 22 : 17) =>
  map.fitBounds(bounds, { padding: 36, maxZoom, animate: false });

const clamp = (value: number, least: number, most: number) => Math.max(least, Math.min(value, most));

/** The bounds of the rows, and of the input beneath them. */
function shownBounds(): Bounds | undefined {
  const [a, b] = [rows.value?.bounds, inputRows.value?.bounds];
  if (!a || !b) return a ?? b ?? undefined;
  return [Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3])];
}

function isInView(map: MapLibre, [west, south, east, north]: Bounds): boolean {
  const view = map.getBounds();
  return west <= view.getEast() && east >= view.getWest() && south <= view.getNorth() && north >= view.getSouth();
}

function rowsAt(map: MapLibre, box?: [[number, number], [number, number]]): number[] {
  const features = (box ? map.queryRenderedFeatures(box) : map.queryRenderedFeatures()).filter(
    (feature) => feature.source === "rows",
  );
  return [...new Set(features.map((feature) => Number(feature.properties.row)))].sort((a, b) => a - b);
}

function offerPopups(map: MapLibre) {
  const content = document.createElement("div");
  const popup = new Popup({ closeOnClick: false, maxWidth: "320px" }).setDOMContent(content);
  const openAt = (lngLat: LngLat) => {
    const { x, y } = map.project(lngLat);
    const hits = rowsAt(map, [
      [x - 4, y - 4],
      [x + 4, y + 4],
    ]);
    if (hits.length === 0 || !rows.value) {
      selectedRow.value = undefined;
      return;
    }
    render(<FeaturePopup key={hits.join()} rows={rows.value} hits={hits} onResize={() => popup.setLngLat(lngLat)} />, content);
    popup.setLngLat(lngLat).addTo(map);
  };
  map.on("click", ({ lngLat }) => openAt(lngLat));
  map.getCanvas().addEventListener("keyup", ({ key }) => key === "Enter" && openAt(map.getCenter()));
  effect(() => {
    if (selectedRow.value?.from === "map") return;
    popup.remove();
    render(null, content);
  });
}

function follow(map: MapLibre) {
  effect(() => {
    const scene = { rows: rows.value, input: inputRows.value, selected: selectedRow.value?.row };
    [drawn.value, isDrawing.value] = [undefined, true];
    map.triggerRepaint(); // so that it comes to rest even if nothing has changed
    map.setStyle(styleOf({ ...scene, basemap: showsBasemap.value, dark: isDark.value }));
  });
  // The view follows the rows until the user moves it, and then only if they leave it.
  let isMoved = false;
  map.on("movestart", (event) => (isMoved ||= !!event.originalEvent));
  const keepInView = () => {
    const bounds = shownBounds();
    if (!bounds || (isMoved && isInView(map, bounds))) return;
    isMoved = false;
    fit(map, bounds);
  };
  effect(keepInView);
  map.on("resize", () => isMoved || keepInView());
  effect(() => {
    if (selectedRow.value?.from !== "table") return;
    const reveal = ({ bounds }: Row) => bounds && !isInView(map, bounds) && fit(map, bounds, map.getZoom());
    attempt(get<Row>(`previews/${rows.peek()?.id}/rows/${selectedRow.value.row}`).then(reveal));
  });
  map.on("movestart", () => (isDrawing.value = true));
  map.on("idle", () => {
    drawn.value = (rows.value?.count ?? 0) > mostCounted ? undefined : rowsAt(map).length;
    isDrawing.value = false;
  });
}

export function MapView() {
  const [container, map] = [useRef<HTMLDivElement>(null), useRef<MapLibre>(null)];
  useEffect(() => {
    if (!container.current) return;
    setWorkerUrl(new URL("bundle/worker.js", location.href).href);
    try {
      map.current = new MapLibre({
        container: container.current,
        attributionControl: false,
        dragRotate: false,
        renderWorldCopies: false,
        fadeDuration: 0,
        // By default the world must fill the view, which leaves parts of it outside.
        transformConstrain: ({ lng, lat }, zoom) => ({
          center: new LngLat(clamp(lng, -180, 180), clamp(lat, -85, 85)),
          zoom: clamp(zoom, -2, 23),
        }),
        minZoom: -2,
        maxZoom: 23,
      });
    } catch {
      container.current.textContent = "The map needs WebGL, which this browser does not offer.";
      return;
    }
    map.current
      .addControl(new NavigationControl({ showCompass: false }))
      .addControl(new ScaleControl())
      .addControl(new AttributionControl({ compact: false }));
    follow(map.current);
    offerPopups(map.current);
  }, []);
  const [isPlain, bounds] = [!!rows.value?.plain, shownBounds()];
  const fitAll = () => map.current && bounds && fit(map.current, bounds);
  return (
    <>
      <div
        class="map"
        ref={container}
        role="region"
        aria-busy={isDrawing.value}
        data-plain={isPlain}
        aria-label={drawn.value === undefined ? "Map" : `Map with ${drawn.value} features in view`}
      />
      <div class="map-tools">
        <IconButton icon="fit" label="Zoom to the rows" onClick={fitAll} />
        <label title="Fetches tiles from OpenStreetMap">
          <input
            type="checkbox"
            disabled={isPlain}
            checked={showsBasemap.value && !isPlain}
            onChange={(e) => (showsBasemap.value = e.currentTarget.checked)}
          />{" "}
          Basemap
        </label>
      </div>
    </>
  );
}
