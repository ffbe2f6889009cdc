// Keeps the preview, the problems and the row counts in step with the text.
import { batch, computed, effect, signal } from "@preact/signals";
import { type Column, type Outcome, type Point, post, type Preview, type Report, type Rows } from "../api";
import type { Part } from "./outline";
import { attempt, draft, outline, shownPart } from "./state";

/** Milliseconds to wait for the next keystroke. */
const pause = 60;

export const showsAll = signal(false);
export const showsInput = signal(false);
export const isBusy = signal(false);
export const preview = signal<Preview | undefined>(undefined);
/** The rows on show. They outlast an edit that breaks their part, so that the map does not flicker. */
export const rows = signal<Rows | undefined>(undefined);
export const inputRows = signal<Rows | undefined>(undefined);
export const counts = signal<Report | undefined>(undefined);
export const selectedRow = signal<{ row: number; from: "map" | "table" } | undefined>(undefined);

const checked = signal<Outcome | undefined>(undefined);
export const problems = computed(() => {
  const all = [...(checked.value?.problems ?? []), ...(preview.value?.problems ?? [])];
  return [...new Map(all.map((p) => [`${p.line}:${p.column}:${p.message}`, p])).values()];
});

let shownPlace = "";

async function refresh(part: Part, signal: AbortSignal) {
  const ask = <T>(what: string, point: Point) => post<T>(what, { ...draft.peek(), point, all: showsAll.peek() }, signal);
  const checking = ask<Outcome>("check", part.point).then((outcome) => (checked.value = outcome));
  attempt(checking);
  const answer = await ask<Preview>("preview", part.point);
  const place = `${draft.peek().name} ${part.point.pipeline} ${part.key}`;
  batch(() => {
    if (answer.rows || place !== shownPlace) rows.value = answer.rows;
    [preview.value, counts.value, shownPlace] = [answer, answer.report, place];
    [selectedRow.value, isBusy.value] = [undefined, false];
  });
  inputRows.value = showsInput.peek() && part.input ? (await ask<Preview>("preview", part.input.point)).rows : undefined;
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

/** The columns that leave a part; while the text is broken, those that last did. */
export async function columnsOf(part: Part | undefined, signal: AbortSignal | null = null): Promise<Column[]> {
  if (!part) return [];
  const place = JSON.stringify([draft.peek().name, part.point]);
  const columns = await post<Column[] | null>("columns", { ...draft.peek(), point: part.point }, signal);
  if (columns) knownColumns.set(place, columns);
  return knownColumns.get(place) ?? [];
}
