// The latest run's progress and log, and the parameters for the next.
import { log, progress, status } from "../model/run";
import { params, valueAt } from "../model/state";
import { entriesOf, textOf } from "../yaml/value";
import { rowCount } from "./Prose";

function Params() {
  return (
    <div class="row params">
      {Object.entries(entriesOf(valueAt(["params"]))).map(([name, fallback]) => (
        <label key={name}>
          <span class="label">{name}</span>
          <input
            value={params.value[name] ?? ""}
            placeholder={fallback === null ? "required" : textOf(fallback)}
            onInput={(e) => (params.value = { ...params.value, [name]: e.currentTarget.value })}
          />
        </label>
      ))}
    </div>
  );
}

export function RunLog() {
  const pipelines = progress.value?.pipelines ?? [];
  const sources = pipelines.flatMap((pipeline) => pipeline.steps ?? []).filter((step) => step.expected);
  const expected = sources.reduce((sum, step) => sum + (step.expected ?? 0), 0);
  const read = sources.reduce((sum, step) => sum + Math.min(step.in, step.expected ?? 0), 0);
  return (
    <div class="run" data-status={status.value}>
      <Params />
      {!status.value && <p class="empty">Run the pipeline to write its output.</p>}
      {status.value === "running" && (
        <progress aria-label="Rows read" {...(expected > 0 ? { max: expected, value: read } : {})} />
      )}
      <pre role="log">{log.value.join("\n")}</pre>
      <dl>
        {status.value !== "cancelled" &&
          status.value !== "failed" &&
          pipelines
            .flatMap((pipeline) => pipeline.layers ?? [])
            .map((layer) => [<dt>{layer.name}</dt>, <dd>{rowCount(layer.out)}</dd>])}
      </dl>
    </div>
  );
}
