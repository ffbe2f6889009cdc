// Turns a file or an address into a source of the open pipeline.
import { isConflict, post, request, withQuery } from "../api";
import { edit } from "../text/editor";
import { confirm, pick } from "../view/dialogs";
import { set } from "../yaml/edit";
import { type Entries, listOf } from "../yaml/value";
import { listFiles } from "./files";
import { choose, outline, valueAt, whilePending } from "./state";

interface Dataset {
  format: string;
  layers: { name: string; crs?: string; guess?: Record<string, string> }[];
}

export const inspect = (uri: string, format: string, layer = "") =>
  whilePending("Reading the source…", post<Dataset>("inspect", { uri, format, layer }));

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
