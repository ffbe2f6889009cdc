// One pipeline as a graph of parts. It is read from the text alone, so that it also stands while the engine finds problems.
import type { Point } from "../api";
import { at, entriesOf, listOf, type Path, textOf, type Value } from "../yaml/value";
import { keysHolding, labelOf, schemaAt } from "./schema";

export interface Part {
  key: string;
  kind: "source" | "derived" | "step" | "rejects" | "layer";
  label: string;
  path: Path;
  point: Point;
  /** The part whose rows it works on, and those that it looks things up in. */
  input?: Part;
  sides: Part[];
  isSnapshot?: boolean;
  /** The sources and snapshots that it may name. */
  names: Map<string, Part>;
}

export interface Outline {
  /** The map that has the sources and steps, and the one that has the layers. */
  root: Path;
  destination: Path;
  parts: Part[];
  /** The last part of the main chain. */
  end?: Part;
}

export function outlineOf(file: Value, index: number): Outline {
  const isShort = !("pipelines" in entriesOf(file));
  const root: Path = isShort ? [] : ["pipelines", index];
  const destination = !isShort ? root : at(file, ["outputs"]) ? ["outputs", 0] : ["output"];
  const parts: Part[] = [];
  const names = new Map<string, Part>();
  const textAt = (path: Path, key: string) => textOf(at(file, [...path, key]));
  const itemsAt = (path: Path, key: string) => listOf(at(file, [...path, key])).map((_, i): Path => [...path, key, i]);
  const add = (kind: Part["kind"], label: string, path: Path, point: Omit<Point, "pipeline">, input?: Part) => {
    const key = `${kind}-${typeof path.at(-1) === "number" && path !== destination ? path.at(-1) : 0}`;
    const part: Part = {
      key,
      kind,
      label,
      path,
      point: { pipeline: index + 1, ...point },
      input,
      sides: [],
      names: new Map(names),
    };
    parts.push(part);
    return part;
  };

  for (const [kind, key] of [
    ["source", "sources"],
    ["derived", "derived_sources"],
  ] as const) {
    for (const path of itemsAt(root, key)) {
      const id = textAt(path, "id");
      names.set(id, add(kind, id, path, { source: id }, names.get(textAt(path, "from"))));
    }
  }
  let end = names.get(textAt(root, "base"));
  itemsAt(root, "steps").forEach((path, i) => {
    const [type, branch, rejects] = [textAt(path, "type"), textAt(path, "branch"), textAt(path, "rejects")];
    const step = add("step", labelOf(type), path, { step: i + 1 }, branch ? names.get(branch) : end);
    step.sides = keysHolding(schemaAt(file, path), "source").flatMap((key) => names.get(textAt(path, key)) ?? []);
    step.isSnapshot = type === "snapshot";
    if (step.isSnapshot) names.set(textAt(path, "id"), step);
    if (branch) names.set(branch, step);
    else end = step;
    if (rejects) add("rejects", rejects, path, { layer: rejects }, step);
  });
  const layers = itemsAt(destination, "layers");
  for (const path of layers.length > 0 ? layers : [destination]) {
    const [layer, branch] = [textAt(path, "layer"), textAt(path, "branch")];
    add("layer", layer, path, { layer }, branch ? names.get(branch) : end);
  }
  return { root, destination, parts, end };
}

/** Whose columns and names a place in the file can use. */
export interface Scope {
  rows?: Part;
  /** What a step looks things up in. In a source's own keys it is that source, as it is read. */
  source?: Part;
  isRead?: boolean;
  names: Map<string, Part>;
}

export function scopeAt(outline: Outline, path: Path): Scope {
  const owner = outline.parts.find((part) => part.path !== outline.root && part.path.every((key, i) => path[i] === key));
  if (!owner) return { rows: outline.end, names: outline.parts.at(-1)?.names ?? new Map<string, Part>() };
  if (owner.kind === "source") return { rows: owner, source: owner, isRead: true, names: owner.names };
  return { rows: owner.input, source: owner.sides[0], names: owner.names };
}
