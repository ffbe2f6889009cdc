// Starts the page, and handles what concerns all of it: shortcuts, dropped files and leaving.
import { redo, undo } from "@codemirror/commands";
import { effect } from "@preact/signals";
import "maplibre-gl/dist/maplibre-gl.css";
import { render } from "preact";
import { openFirst, refresh, save } from "./model/files";
import { followText } from "./model/preview";
import { run, status } from "./model/run";
import { addFiles } from "./model/sources";
import { attempt, isDirty, opened } from "./model/state";
import "./styles/base.css";
import "./styles/cards.css";
import "./styles/layout.css";
import "./styles/preview.css";
import "./styles/text.css";
import { editor, underlineProblems } from "./text/editor";
import { App } from "./view/App";

function onShortcut(event: KeyboardEvent) {
  if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
  const shortcuts: Record<string, (() => unknown) | undefined> = { s: () => attempt(save()), enter: () => attempt(run()) };
  if (!document.activeElement?.matches(".drawer input, .cm-editor *")) {
    shortcuts.z = () => (event.shiftKey ? redo : undo)(editor);
    shortcuts.y = () => redo(editor);
  }
  const act = shortcuts[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  event.stopPropagation();
  if (document.activeElement?.matches("input.name")) document.activeElement.dispatchEvent(new Event("change"));
  act();
}

function onDrag(event: DragEvent) {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") attempt(addFiles([...event.dataTransfer.files]));
}

/** A control that removes or disables itself hands the focus to the nearest area that is left. */
function keepFocus(event: Event) {
  const areas = event.composedPath().filter((node) => node instanceof HTMLElement);
  const control = document.activeElement;
  if (!control?.matches("button, select") || !areas.some((area) => area === control)) return;
  requestAnimationFrame(() => {
    if (document.activeElement !== document.body && !document.activeElement?.matches(":disabled")) return;
    const usable = "button:enabled, input:enabled, select:enabled";
    areas
      .find((area) => area.isConnected && area.querySelector(usable))
      ?.querySelector<HTMLElement>(usable)
      ?.focus({ preventScroll: true });
  });
}

for (const type of ["click", "change"]) addEventListener(type, keepFocus, { capture: true });
addEventListener("keydown", onShortcut, { capture: true });
for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag, { capture: true });
addEventListener("focus", () => attempt(refresh()));
addEventListener("beforeunload", (event) => {
  if (isDirty.value || status.value === "running") event.preventDefault();
});
effect(() => {
  document.title = `${isDirty.value ? "• " : ""}${opened.value?.name ?? ""} – gander`;
});

followText();
underlineProblems();
attempt(openFirst().finally(() => render(<App />, document.body)));
