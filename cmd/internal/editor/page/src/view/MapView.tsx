// The map of the previewed rows, drawn from the server's tiles.
import { effect, signal } from "@preact/signals";
import { AttributionControl, Map as MapLibre, NavigationControl, Popup, ScaleControl, setWorkerUrl } from "maplibre-gl";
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
/** How many of the rows are in view, once the map has drawn them. */
const drawn = signal<number | undefined>(undefined);
/** Counting is for those who cannot see the map, and not worth the time past this many rows. */
const mostCounted = 2000;

const fit = (map: MapLibre, bounds: Bounds, maxZoom = 17) => map.fitBounds(bounds, { padding: 36, maxZoom, animate: false });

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
  map.on("click", ({ point: { x, y }, lngLat }) => {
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
  });
  effect(() => {
    if (selectedRow.value?.from === "map") return;
    popup.remove();
    render(null, content);
  });
}

function follow(map: MapLibre) {
  effect(() => {
    const scene = { rows: rows.value, input: inputRows.value, selected: selectedRow.value?.row };
    map.setStyle(styleOf({ ...scene, basemap: showsBasemap.value, dark: isDark.value }));
  });
  // The view follows the rows until the user moves it, and then only if they leave it.
  let isMoved = false;
  map.on("movestart", (event) => (isMoved ||= !!event.originalEvent));
  effect(() => {
    const bounds = rows.value?.bounds;
    drawn.value = undefined;
    if (!bounds || (isMoved && isInView(map, bounds))) return;
    isMoved = false;
    fit(map, bounds);
  });
  effect(() => {
    if (selectedRow.value?.from !== "table") return;
    const reveal = ({ bounds }: Row) => bounds && !isInView(map, bounds) && fit(map, bounds, map.getZoom());
    attempt(get<Row>(`previews/${rows.peek()?.id}/rows/${selectedRow.value.row}`).then(reveal));
  });
  map.on("idle", () => (drawn.value = (rows.value?.count ?? 0) > mostCounted ? undefined : rowsAt(map).length));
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
  const fitAll = () => map.current && rows.value?.bounds && fit(map.current, rows.value.bounds);
  return (
    <>
      <div
        class="map"
        ref={container}
        role="region"
        aria-label={drawn.value === undefined ? "Map" : `Map with ${drawn.value} features in view`}
      />
      <div class="map-tools">
        <IconButton icon="fit" label="Zoom to the rows" onClick={fitAll} />
        <label title="Fetches tiles from OpenStreetMap">
          <input type="checkbox" checked={showsBasemap.value} onChange={(e) => (showsBasemap.value = e.currentTarget.checked)} />{" "}
          Basemap
        </label>
      </div>
    </>
  );
}
