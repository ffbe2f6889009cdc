// A pipeline file as plain values. Every scalar is its text as written, so that 0301 and 1.10 keep their spelling.
import { type Document, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";

export type Value = string | null | Value[] | Entries;
export interface Entries {
  [key: string]: Value;
}
export type Path = readonly (string | number)[];

export const asWritten = { schema: "failsafe", customTags: ["null" as const], merge: true };

export const parse = (text: string): Document => parseDocument(text, asWritten);

/** The document's value; undefined if the text is not sound YAML. */
export function valueOf(doc: Document): Value | undefined {
  try {
    return doc.errors.length > 0 ? undefined : (doc.toJS() as Value);
  } catch {
    return undefined; // an alias with no anchor, or too many of them
  }
}

export const isEntries = (value: Value | undefined): value is Entries =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const entriesOf = (value: Value | undefined): Entries => (isEntries(value) ? value : {});
export const listOf = (value: Value | undefined): Value[] => (Array.isArray(value) ? value : []);
export const textOf = (value: Value | undefined): string => (typeof value === "string" ? value : "");

export function at(value: Value | undefined, path: Path): Value | undefined {
  for (const key of path) {
    const entries = entriesOf(value);
    value = typeof key === "number" ? listOf(value)[key] : Object.hasOwn(entries, key) ? entries[key] : undefined;
  }
  return value;
}

/** A copy of a value with one place set or, to undefined, removed. */
export function withValue(value: Value | undefined, path: Path, put: Value | undefined): Value | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return put;
  const child = withValue(at(value, [key]), rest, put);
  if (typeof key === "number") return listOf(value).toSpliced(key, 1, ...(child === undefined ? [] : [child]));
  const entries = { ...entriesOf(value), [key]: child ?? null };
  if (child === undefined) delete entries[key];
  return entries;
}

export function rangeOf(doc: Document, path: Path): [number, number] | undefined {
  const node = doc.getIn(path, true);
  return isNode(node) && node.range ? [node.range[0], node.range[1]] : undefined;
}

/** The path of the innermost value that holds an offset. */
export function pathAt(node: unknown, offset: number): Path {
  const holds = (n: unknown) => isNode(n) && !!n.range && n.range[0] <= offset && offset <= n.range[1];
  if (isSeq(node)) {
    const index = node.items.findLastIndex(holds);
    return index < 0 ? [] : [index, ...pathAt(node.items[index], offset)];
  }
  const pair = isMap(node) ? node.items.findLast((p) => holds(p.key) || holds(p.value)) : undefined;
  return pair && isScalar(pair.key) ? [String(pair.key.value), ...pathAt(pair.value, offset)] : [];
}
