// Every step of the engine, to search and to add after the part that is shown.
import { useState } from "preact/hooks";
import { definition, keysHolding, labelOf, type Schema, stepTypes } from "../model/schema";
import { choose, outline, shownPart, valueAt } from "../model/state";
import { edit } from "../text/editor";
import { closeDialog, showDialog } from "../view/dialogs";
import { Prose } from "../view/Prose";
import { insert } from "../yaml/edit";
import { type Entries, listOf, textOf } from "../yaml/value";

const steps = stepTypes.map((type) => definition("step." + type));

function addStep(step: Schema) {
  const { root, parts } = outline.value;
  const list = [...root, "steps"];
  const index = shownPart.value?.point.step ?? listOf(valueAt(list)).length;
  const names = (parts.find((part) => part.point.step === index + 1) ?? parts.at(-1))?.names.keys() ?? [];
  const base = textOf(valueAt([...root, "base"]));
  const other = [...names].findLast((name) => name !== base) ?? base;
  const value: Entries = { type: step.title ?? "" };
  for (const key of keysHolding(step, "source")) {
    if (other && step.required?.includes(key)) value[key] = other;
  }
  closeDialog();
  edit((text) => insert(text, list, index, value));
  choose(`step-${index}`);
}

/** The steps that have every word: by name first, then by other tools' names, then by summary. */
function search(query: string): Schema[] {
  const words = query.toLowerCase().split(/[\s_]+/);
  const rank = (step: Schema) => {
    const texts = [step.title, step["x-also-known-as"]?.join(" "), step.description];
    return texts.findIndex((_, i) =>
      words.every((word) =>
        texts
          .slice(0, i + 1)
          .join(" ")
          .toLowerCase()
          .includes(word),
      ),
    );
  };
  return steps.filter((step) => rank(step) >= 0).sort((a, b) => rank(a) - rank(b));
}

function Gallery() {
  const [query, setQuery] = useState("");
  const found = search(query);
  const groupOf = (step: Schema) => (query ? "" : (step["x-group"] ?? ""));
  return (
    <>
      <input
        type="search"
        autofocus
        aria-label="Search the steps"
        placeholder="Search by name, or by what QGIS, ArcGIS or FME calls it"
        onInput={(e) => setQuery(e.currentTarget.value)}
        onKeyDown={(e) => {
          if (e.key !== "Enter" || !found[0]) return;
          e.preventDefault();
          addStep(found[0]);
        }}
      />
      <div class="gallery">
        {[...new Set(found.map(groupOf))].map((group) => (
          <section key={group}>
            {group && <h3>{group}</h3>}
            {found
              .filter((step) => groupOf(step) === group)
              .map((step) => (
                <button key={step.title} data-step={step.title} onClick={() => addStep(step)}>
                  <b>{labelOf(step.title ?? "")}</b>
                  <Prose text={step.description} />
                  <small>{step["x-also-known-as"]?.join(" · ")}</small>
                </button>
              ))}
          </section>
        ))}
        {found.length === 0 && <p class="empty">No step matches.</p>}
      </div>
    </>
  );
}

export const showGallery = () => showDialog({ title: "Add a step", content: <Gallery />, wide: true });
