// Turns a file or an address into a source of the open pipeline.
import { isConflict, post, request, withQuery } from "../api";
import { edit } from "../text/editor";
import { confirm, pick } from "../view/dialogs";
import { set } from "../yaml/edit";
import { type Entries, entriesOf, listOf, type Path, textOf } from "../yaml/value";
import { listFiles } from "./files";
import { keysHolding, schemaAt } from "./schema";
import { choose, draft, file, grants, outline, valueAt, whilePending } from "./state";

interface Dataset {
  format: string;
  grants?: string[];
  layers: { name: string; crs?: string; guess?: Record<string, string> }[];
}

async function inspect(uri: string, format: string, layer = "", headers = {}) {
  const dataset = await whilePending("Reading the source…", post<Dataset>("inspect", { uri, format, layer, headers }));
  if (dataset.grants) grants.value = [...new Set([...grants.value, ...dataset.grants])];
  return dataset;
}

/** The text at a path, with the file's parameters filled in. The server fills in the environment's. */
const filledAt = (path: Path) =>
  textOf(valueAt(path)).replace(/\$?\$\{(\w+)\}/g, (whole, name: string) => {
    const value = draft.value.params[name] ?? valueAt(["params", name]);
    return typeof value === "string" && !whole.startsWith("$$") ? literal(value) : whole;
  });

export async function chooseLayer(source: Path) {
  const names = Object.keys(entriesOf(valueAt([...source, "headers"])));
  const headers = Object.fromEntries(names.map((name) => [name, filledAt([...source, "headers", name])]));
  const { layers } = await inspect(filledAt([...source, "uri"]), textOf(valueAt([...source, "format"])), "", headers);
  const layer = await pick("Which layer?", layers.map((layer) => layer.name).filter(Boolean));
  if (layer) edit((text) => set(text, [...source, "layer"], layer));
}

/** Sets the id of a source or snapshot, and every key that names it. */
export function renamePart(id: Path, name: string) {
  const { root, parts } = outline.value;
  const old = textOf(valueAt(id));
  const uses = [root, ...parts.map((part) => part.path)]
    .flatMap((path) => [...keysHolding(schemaAt(file.value, path), "source"), "branch"].map((key) => [...path, key]))
    .filter((path) => valueAt(path) === old);
  edit((text) => [id, ...uses].reduce((text, path) => set(text, path, name), text));
}

/** Spells a file's name so that no part of it is taken for a parameter. */
export const literal = (name: string) => name.replaceAll("${", () => "$${");

export function freeName(wanted: string, taken: string[]): string {
  let name = wanted;
  for (let n = 2; taken.some((other) => other.toLowerCase() === name.toLowerCase()); n++) name = `${wanted}_${n}`;
  return name;
}

export async function addSource(uri: string, format = "") {
  let dataset = await inspect(uri, format);
  if (dataset.layers.length > 1) {
    const chosen = await pick(
      "Which layer?",
      dataset.layers.map((layer) => layer.name),
    );
    if (!chosen) return;
    dataset = await inspect(uri, format, chosen);
  }
  const { name = "", crs = "", guess = {} } = dataset.layers[0] ?? {};
  const { root, parts } = outline.value;
  const stem = (name || (uri.split("?")[0]?.split("/").at(-1)?.split(".")[0] ?? "")).replace(/[^\p{L}\p{N}]+/gu, "_");
  const id = freeName(
    stem || "source",
    parts.map((part) => part.point.source ?? ""),
  );
  const keys = {
    id,
    uri,
    format: dataset.format === "zip" ? "" : dataset.format,
    layer: name,
    crs: /^\w+:\w+$/.test(crs) ? crs : "",
    ...guess,
  };
  const source: Entries = Object.fromEntries(Object.entries(keys).filter(([, value]) => value));
  const index = listOf(valueAt([...root, "sources"])).length;
  edit((text) => {
    text = set(text, [...root, "sources", index], source);
    return valueAt([...root, "base"]) ? text : set(text, [...root, "base"], id);
  });
  choose(`source-${index}`);
}

async function upload(file: File, replace = false): Promise<string | undefined> {
  try {
    const response = await request(withQuery("upload", { name: file.name, replace: String(replace) }), {
      method: "POST",
      body: file,
    });
    return (await response.json()) as string;
  } catch (error) {
    if (!isConflict(error)) throw error;
    return (await confirm(error.message, "Replace it")) ? upload(file, true) : undefined;
  }
}

/** Keeps files in data/, and adds those that are data sets rather than their sidecars. */
export async function addFiles(files: File[]) {
  const kept = [];
  for (const file of files) kept.push(await whilePending(`Copying ${file.name}…`, upload(file)));
  await listFiles();
  const names = kept.filter((name) => name !== undefined);
  const isSidecar = (name: string) => names.length > 1 && /\.(dbf|shx|prj|cpg|qix|sbn|sbx|xsd|gfs|shp\.xml)$/i.test(name);
  for (const name of names.filter((name) => !isSidecar(name))) await addSource(literal(name));
}
