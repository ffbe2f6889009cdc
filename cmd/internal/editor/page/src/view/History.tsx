// The recorded runs of the open file, the command line's included.
import { useEffect, useState } from "preact/hooks";
import { get, withQuery } from "../api";
import { status } from "../model/run";
import { attempt, opened } from "../model/state";
import { rowCount } from "./Prose";

interface Entry {
  id: string;
  trigger: string;
  started_at: string;
  duration_s: number;
  ok: boolean;
  error: string | null;
  layers: { layer: string; rows: number }[] | null;
  log: string[] | null;
  yaml: string;
}

export function History() {
  const [entries, setEntries] = useState<Entry[]>();
  const name = opened.value?.name ?? "";
  useEffect(() => attempt(get<Entry[]>(withQuery("history", { name })).then(setEntries)), [name, status.value]);
  if (entries?.length === 0) return <p class="empty">This file has no recorded runs.</p>;
  return (
    <div class="history">
      {entries?.map((entry) => (
        <details key={entry.id}>
          <summary>
            <span class={entry.ok ? "tag ok" : "tag failed"}>
              {entry.ok ? "Finished" : entry.error === "cancelled" ? "Cancelled" : "Failed"}
            </span>
            <span>{new Date(entry.started_at).toLocaleString()}</span>
            <span class="muted">
              {entry.trigger === "cli" ? "command line" : entry.trigger} · {entry.duration_s.toFixed(2)} s
            </span>
            <span class="summary">{entry.layers?.map(({ layer, rows }) => `${layer}: ${rowCount(rows)}`).join(", ")}</span>
          </summary>
          <pre>{[...(entry.log ?? []), entry.error].filter(Boolean).join("\n")}</pre>
          <pre class="muted">{entry.yaml}</pre>
        </details>
      ))}
    </div>
  );
}
