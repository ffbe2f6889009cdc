// Keeps the preview, the problems and the row counts in step with the text.
import { batch, computed, effect, signal } from "@preact/signals";
import { type Column, type Outcome, type Point, post, type Preview, type Problem, type Report, type Rows } from "../api";
import { remove } from "../yaml/edit";
import type { Part } from "./outline";
import { attempt, document, draft, outline, shownPart } from "./state";

/** Milliseconds to wait for the next keystroke. */
const pause = 60;

export const showsAll = signal(false);
export const showsInput = signal(false);
export const isBusy = signal(false);
export const preview = signal<Preview | undefined>(undefined);
/** The rows on show. An edit that breaks their part leaves them, and a part that is broken from the start shows its input. */
export const rows = signal<Rows | undefined>(undefined);
export const isInputInstead = signal(false);
export const inputRows = signal<Rows | undefined>(undefined);
export const counts = signal<Report | undefined>(undefined);
export const selectedRow = signal<{ row: number; from: "map" | "table" } | undefined>(undefined);

const checked = signal<Outcome | undefined>(undefined);
export const problems = computed((): Problem[] => {
  const all = [...(checked.value?.problems ?? []), ...(preview.value?.problems ?? [])];
  const [flaw] = document.value.errors;
  if (flaw?.linePos && all.some((problem) => !problem.warning)) {
    // The engine knows only the line on which the broken map or list starts.
    const [{ line, col }] = flaw.linePos;
    return [{ line, column: col, message: "this is not valid YAML: " + flaw.message.replace(/ at line \d.*/s, "") }];
  }
  return [...new Map(all.map((p) => [`${p.line}:${p.column}:${p.message}`, p])).values()];
});

let shownPlace = "";

async function refresh(part: Part, signal: AbortSignal) {
  const ask = <T>(what: string, point: Point, beneath?: Point) =>
    post<T>(what, { ...draft.peek(), point, beneath, all: showsAll.peek() }, signal);
  attempt(ask<Outcome>("check", part.point).then((outcome) => (checked.value = outcome)));
  const answer = await ask<Preview>("preview", part.point, showsInput.peek() ? part.input?.point : undefined);
  const place = JSON.stringify([draft.peek().name, part.point.pipeline, part.key, part.kind === "step" && part.label]);
  const isReplaced = !!answer.rows || place !== shownPlace;
  const shown = !answer.rows && isReplaced && part.input ? await ask<Preview>("preview", part.input.point) : answer;
  batch(() => {
    if (isReplaced) [rows.value, inputRows.value, isInputInstead.value] = [shown.rows, shown.beneath, shown !== answer];
    [preview.value, counts.value, shownPlace] = [answer, shown.report, place];
    [selectedRow.value, isBusy.value] = [undefined, false];
  });
  if (part.point.layer === undefined) {
    const whole = await ask<Outcome>("counts", { pipeline: part.point.pipeline });
    if (whole.report?.pipelines) counts.value = whole.report;
  }
}

export function followText() {
  effect(() => {
    const [part, { name }] = [shownPart.value, draft.value, showsAll.value, showsInput.value];
    if (!name || !part) return;
    const flight = new AbortController();
    const settle = () => (isBusy.value &&= flight.signal.aborted);
    const timer = setTimeout(() => attempt(refresh(part, flight.signal).finally(settle)), pause);
    isBusy.value = true;
    return () => {
      clearTimeout(timer);
      flight.abort();
    };
  });
}

export const hasSources = computed(() => outline.value.parts.some((part) => part.kind === "source"));

const knownColumns = new Map<string, Column[]>();

/** The keys that change which columns a source has. */
const shapingKeys = ["x_field", "y_field", "geom_field", "geometry", "types", "where"];

/** The columns that leave a part, or that a source reads; while the text is broken, those that last did. */
export async function columnsOf(part: Part | undefined, asRead = false, signal: AbortSignal | null = null): Promise<Column[]> {
  if (!part) return [];
  let { text } = draft.peek();
  if (asRead) text = shapingKeys.reduce((text, key) => remove(text, [...part.path, key]), text);
  const place = JSON.stringify([draft.peek().name, part.point, asRead]);
  const columns = await post<Column[] | null>("columns", { ...draft.peek(), text, point: part.point }, signal);
  if (columns) knownColumns.set(place, columns);
  return knownColumns.get(place) ?? [];
}
