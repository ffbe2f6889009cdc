import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { get, type Row, type Rows } from "../api";
import { selectedRow } from "../model/preview";
import { attempt } from "../model/state";
import { IconButton } from "./icons";

/** The values of the features under a click, one at a time. */
export function FeaturePopup({ rows, hits, onResize }: { rows: Rows; hits: number[]; onResize: () => void }) {
  const [index, setIndex] = useState(0);
  const [cells, setCells] = useState<Row["cells"]>([]);
  useLayoutEffect(() => {
    const [row, flight] = [hits[index] ?? 0, new AbortController()];
    selectedRow.value = { row, from: "map" };
    attempt(get<Row>(`previews/${rows.id}/rows/${row}`, flight.signal).then((found) => setCells(found.cells)));
    return () => flight.abort();
  }, [index]);
  useEffect(() => void onResize(), [cells]);
  return (
    <div class="popup">
      <header>
        <IconButton icon="left" label="Previous feature" disabled={index === 0} onClick={() => setIndex(index - 1)} />
        {index + 1} of {hits.length}
        <IconButton icon="right" label="Next feature" disabled={index === hits.length - 1} onClick={() => setIndex(index + 1)} />
      </header>
      <dl>
        {cells.map((cell, i) => [
          <dt>{rows.columns[i]?.name}</dt>,
          <dd class={cell === null ? "null" : ""}>{cell ?? "null"}</dd>,
        ])}
      </dl>
    </div>
  );
}
