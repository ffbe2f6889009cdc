// The preview's map, under a bar that says what it shows.
import type { Signal } from "@preact/signals";
import { showSourcePicker } from "../cards/SourcePicker";
import { hasSources, isBusy, preview, rows, showsAll, showsInput } from "../model/preview";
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
    return (
      <div class="obstacle">
        <p>{answer.problems.find((problem) => !problem.warning)?.message ?? "There is nothing to show here."}</p>
        <button onClick={() => (drawer.value = "Problems")}>Show problems</button>
      </div>
    );
  }
  const unmapped =
    rows.value?.geometry === false ? "These rows have no geometry." : rows.value?.unmapped?.replace(/^/, "There is no map: ");
  return unmapped ? (
    <p class="obstacle">
      <Prose text={unmapped} />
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
          {shown && [rowCount(shown.count), shown.crs].filter(Boolean).join(" · ")}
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
