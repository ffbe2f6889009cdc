// What the page shows. The text is the pipeline's only state, and all else about it is derived.
import { computed, signal } from "@preact/signals";
import { at, listOf, parse, type Path, type Value, valueOf } from "../yaml/value";
import { outlineOf } from "./outline";

/** Only the text editor writes this, so that every change can be undone. */
export const text = signal("");
export const opened = signal<{ name: string; version: string; saved: string; newline: string } | undefined>(undefined);
export const isDirty = computed(() => !!opened.value && opened.value.saved !== text.value);

export const document = computed(() => parse(text.value));
const parsed = computed(() => valueOf(document.value));
export const isSound = computed(() => parsed.value !== undefined);

let lastSound: Value = null;
/** The file's value; while its text is broken, the last that it had. */
export const file = computed(() => (lastSound = parsed.value === undefined ? lastSound : parsed.value));
export const valueAt = (path: Path) => at(file.value, path);

export const pipelines = computed(() => listOf(valueAt(["pipelines"])));
export const chosenPipeline = signal(0);
export const pipelineIndex = computed(() => Math.max(0, Math.min(chosenPipeline.value, pipelines.value.length - 1)));
export const outline = computed(() => outlineOf(file.value, pipelineIndex.value));

/** The key of the open card, and of the part that was last chosen for the preview. */
export const openCard = signal("");
export const chosenPart = signal("");
export const shownPart = computed(() => {
  const { parts } = outline.value;
  return parts.find((part) => part.key === chosenPart.value) ?? parts.find((part) => part.kind === "layer");
});

export function choose(key: string) {
  openCard.value = key.replace("rejects", "step");
  chosenPart.value = key;
}

/** Values for the file's parameters, and the keys of the hosts that previews may reach. */
export const params = signal<Record<string, string>>({});
export const grants = signal<string[]>([]);

export const draft = computed(() => ({
  name: opened.value?.name ?? "",
  text: text.value,
  params: Object.fromEntries(
    Object.entries(params.value).filter(([name, value]) => value && valueAt(["params", name]) !== undefined),
  ),
  grants: grants.value,
}));

export const view = signal<"Cards" | "YAML">("Cards");
export const drawer = signal<"Table" | "Problems" | "Run" | "History">("Table");

export const notice = signal("");
/** What the user is waiting for, other than a preview or a run. */
export const pending = signal("");

export function whilePending<T>(what: string, action: Promise<T>): Promise<T> {
  [pending.value, notice.value] = [what, ""];
  return action.finally(() => (pending.value = ""));
}

/** Shows an action's failure, unless a newer action has replaced it. */
export function attempt(action: Promise<unknown>) {
  action.catch((error: unknown) => {
    if (error instanceof Error && error.name !== "AbortError") notice.value = error.message;
  });
}
