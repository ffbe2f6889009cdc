// The preview's map, under a bar that says what it shows.
import type { Signal } from "@preact/signals";
import { showSourcePicker } from "../cards/SourcePicker";
import { hasSources, isBusy, isInputInstead, preview, problems, rows, showsAll, showsInput } from "../model/preview";
import { drawer, grants, shownPart } from "../model/state";
import { MapView } from "./MapView";
import { Prose, rowCount } from "./Prose";

function Toggle({ label, state }: { label: string; state: Signal<boolean> }) {
  return (
    <label>
      <input type="checkbox" checked={state.value} onChange={(e) => (state.value = e.currentTarget.checked)} /> {label}
    </label>
  );
}

/** Why the map is empty, or out of date. */
function Obstacle() {
  const answer = preview.value;
  if (!hasSources.value) {
    return (
      <div class="obstacle welcome">
        <h2>Drop a data file anywhere</h2>
        <p>It is kept in the project's data folder, and appears here.</p>
        <button class="primary" onClick={showSourcePicker}>
          Choose a source
        </button>
      </div>
    );
  }
  if (answer?.holds) {
    const { holds } = answer;
    return (
      <div class="obstacle">
        <p>This preview connects to {holds.map((hold) => hold.label).join(", ")}.</p>
        <button class="primary" onClick={() => (grants.value = [...grants.value, ...holds.map((hold) => hold.key)])}>
          Connect and preview
        </button>
      </div>
    );
  }
  if (answer && !answer.rows) {
    const { message = "There is nothing to show here.", hint } = problems.value.find((problem) => !problem.warning) ?? {};
    return (
      <div class="obstacle banner broken">
        <p>
          <Prose text={message} />
          {hint && (
            <small>
              <Prose text={hint} />
            </small>
          )}
        </p>
        <button onClick={() => (drawer.value = "Problems")}>Show problems</button>
      </div>
    );
  }
  const shown = rows.value;
  if (shown && !shown.bounds) {
    return <p class="obstacle">{shown.count === 0 ? "There are no rows here." : "These rows have no geometry to draw."}</p>;
  }
  return shown?.plain ? (
    <p class="obstacle banner">
      <Prose text={`A plain plane, with no basemap. ${shown.plain}`} />
    </p>
  ) : null;
}

export function Stage() {
  const [part, shown] = [shownPart.value, rows.value];
  return (
    <section class="stage" aria-label="Preview" aria-busy={isBusy.value}>
      <header>
        <b>{part?.label}</b>
        <span role="status" class="muted">
          {shown && [rowCount(shown.count) + (isInputInstead.value ? " reach it" : ""), shown.crs].filter(Boolean).join(" · ")}
        </span>
        {shown?.distorted ? (
          <span class="tag warning">From a sample: a full run may give other values</span>
        ) : (
          shown?.more && <span class="tag">A sample: a full run may give more rows</span>
        )}
        <span class="spacer" />
        {part?.input && <Toggle label="Input beneath" state={showsInput} />}
        <Toggle label="All rows" state={showsAll} />
      </header>
      <div class={preview.value?.rows ? "canvas" : "canvas stale"}>
        <MapView />
        <Obstacle />
      </div>
    </section>
  );
}
