// Edits of YAML text. Each replaces only the characters that it must, so comments, order and spelling stay.
import { type Document, isCollection, isMap, isNode, isPair, isScalar, isSeq, type YAMLMap, type YAMLSeq } from "yaml";
import { asWritten, at, entriesOf, listOf, parse, type Path, rangeOf, type Value, valueOf, withValue } from "./value";
import { afterKey, blockMap, inline, listItem } from "./write";

type Collection = YAMLMap | YAMLSeq;
type Span = [from: number, to: number];

const splice = (text: string, [from, to]: Span, insert: string) => text.slice(0, from) + insert + text.slice(to);
const lineStart = (text: string, offset: number) => (offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1);
const lineEnd = (text: string, offset: number) => (text + "\n").indexOf("\n", offset);
const startOf = (node: unknown): number => (isPair(node) ? startOf(node.key) : isNode(node) ? (node.range?.[0] ?? 0) : 0);
const indentOf = (text: string, node: Collection) => " ".repeat(startOf(node) - lineStart(text, startOf(node)));

/** Where a node's own characters end, before any comment or blank line. */
function endOf(text: string, node: unknown): number {
  if (isPair(node)) return endOf(text, node.value ?? node.key);
  if (isCollection(node) && !node.flow) return endOf(text, node.items.at(-1));
  return text.slice(0, isNode(node) ? node.range?.[1] : 0).trimEnd().length;
}

function indexIn(parent: Collection, key: string | number | undefined): number {
  if (isSeq(parent)) return typeof key === "number" && key < parent.items.length ? key : -1;
  return parent.items.findIndex((pair) => isScalar(pair.key) && pair.key.value === key);
}

/** An item's characters. In a block they run from its key or dash to the end of its last line. */
function spanOf(text: string, parent: Collection, index: number): Span {
  const [start, end] = [startOf(parent.items[index]), endOf(text, parent.items[index])];
  if (parent.flow) return [start, end];
  if (isMap(parent)) return [start, lineEnd(text, end)];
  const column = indentOf(text, parent).length;
  let line = lineStart(text, start);
  while (line > 0 && !/^[ -]*-$/.test(text.slice(line, line + column + 1))) line = lineStart(text, line - 1);
  return [line + column, lineEnd(text, end)];
}

/** A list item's span, with the comment lines straight above it. */
function spanWithComments(text: string, list: YAMLSeq, index: number): Span {
  const [start, to] = spanOf(text, list, index);
  if (list.flow) return [start, to];
  const floor = index > 0 ? endOf(text, list.items[index - 1]) : 0;
  const comments = /\n *((?:#.*\n *)+)$/.exec(text.slice(floor, start));
  return [start - (comments?.[1]?.length ?? 0), to];
}

/** A pipeline's keys, in the order in which its rows meet them. */
const readingOrder = [
  "sources",
  "derived_sources",
  "working_crs",
  "base",
  "steps",
  "mapping",
  "layer",
  "layers",
  "output",
  "outputs",
];

/** Where a pipeline's new key belongs: on the line after the last key that comes before it. */
function placeInPipeline(text: string, parent: Collection, key: string | number): number | undefined {
  if (!isMap(parent) || !parent.has("sources")) return undefined;
  const earlier = readingOrder.slice(0, readingOrder.indexOf(String(key)) + 1).findLast((other) => parent.has(other));
  return earlier ? endOf(text, parent.items[indexIn(parent, earlier)]) : undefined;
}

function append(text: string, parent: Collection, key: string | number, value: Value): string {
  const last = parent.items.at(-1);
  if (parent.flow) {
    const item = isMap(parent) ? `${inline(String(key))}: ${inline(value)}` : inline(value);
    const end = last ? endOf(text, last) : startOf(parent) + 1;
    return splice(text, [end, end], last ? ", " + item : item);
  }
  const [indent, end] = [indentOf(text, parent), lineEnd(text, placeInPipeline(text, parent, key) ?? endOf(text, last))];
  return splice(text, [end, end], "\n" + indent + (isMap(parent) ? blockMap({ [key]: value }, indent) : listItem(value, indent)));
}

function replace(text: string, parent: Collection, index: number, value: Value): string {
  const item = parent.items[index];
  const [node, end] = [isPair(item) ? item.value : item, endOf(text, item)];
  if (!isPair(item) || (isScalar(node) && node.anchor))
    return splice(text, [startOf(node), end], inline(value, parent.flow ?? false));
  const after = parent.flow ? " " + inline(value) : afterKey(value, indentOf(text, parent));
  const [head, ...lines] = after.split("\n");
  // A comment after the old value stays on the key's line.
  const tail = lines.length > 0 ? lineEnd(text, end) : end;
  const keepsGap = isScalar(node) && node.value !== null && lines.length === 0;
  const from = keepsGap ? startOf(node) : text.indexOf(":", endOf(text, item.key)) + 1;
  return splice(text, [from, tail], [(keepsGap ? after.slice(1) : head) + text.slice(end, tail), ...lines].join("\n"));
}

function cut(text: string, parent: Collection, index: number): string {
  const [from, to] = isSeq(parent) ? spanWithComments(text, parent, index) : spanOf(text, parent, index);
  if (parent.flow) {
    if (index > 0) return splice(text, [endOf(text, parent.items[index - 1]), to], "");
    return splice(text, [from, parent.items.length > 1 ? startOf(parent.items[1]) : to], "");
  }
  const line = lineStart(text, from);
  if (text.slice(line, from).trim() === "") return splice(text, [line, to + 1], "");
  return splice(text, [from, text.length - text.slice(to).trimStart().length], ""); // it shares its line with a dash
}

/** Makes the text hold wanted, which differs from it only at the path. */
function reconcile(text: string, doc: Document, path: Path, wanted: Value | undefined): string {
  const [above, key, value] = [path.slice(0, -1), path.at(-1), at(wanted, path)];
  if (key === undefined) return text + blockMap(entriesOf(wanted), "") + "\n";
  const parent = doc.getIn(above, true);
  const fits = typeof key === "number" ? isSeq(parent) : isMap(parent);
  if (!isCollection(parent) || !fits || (parent.items.length === 0 && above.length > 0))
    return reconcile(text, doc, above, wanted);
  const index = indexIn(parent, key);
  return index < 0 ? append(text, parent, key, value ?? null) : replace(text, parent, index, value ?? null);
}

const canonical = (value: Value | undefined) =>
  JSON.stringify(value, (_, v: Value) =>
    v && typeof v === "object" && !Array.isArray(v) ? Object.entries(v).sort(([a], [b]) => (a < b ? -1 : 1)) : v,
  );

/** Takes the edited text if it reads as wanted at the path. Otherwise the library lays the file out anew, comments included. */
function verified(edited: string, doc: Document, path: Path, wanted: Value | undefined, change: () => void): string {
  if (canonical(at(valueOf(parse(edited)), path)) === canonical(at(wanted, path))) return edited;
  change();
  return doc.toString({ ...asWritten, lineWidth: 0, flowCollectionPadding: false });
}

/** Sets a value, and makes the maps and lists above it. The index after a list's last adds an item. */
export function set(text: string, path: Path, value: Value): string {
  const doc = parse(text);
  const wanted = withValue(valueOf(doc), path, value);
  return verified(reconcile(text, doc, path, wanted), doc, path, wanted, () => doc.setIn(path, value));
}

/** Sets a value from its YAML spelling, in which quotes tell text from a number. What is not YAML is text. */
export function setSpelling(text: string, path: Path, spelling: string): string {
  const plain = set(text, path, spelling);
  const range = rangeOf(parse(plain), path);
  const isYaml = /^(\[.*\]|".*"|'.*'|null)$/.test(spelling) && valueOf(parse(spelling)) !== undefined;
  return range && isYaml ? splice(plain, range, spelling) : plain;
}

export function remove(text: string, path: Path): string {
  const [doc, above] = [parse(text), path.slice(0, -1)];
  if (at(valueOf(doc), path) === undefined) return text;
  const [wanted, parent] = [withValue(valueOf(doc), path, undefined), doc.getIn(above, true)];
  if (!isCollection(parent) || (parent.items.length === 1 && above.length > 0))
    return set(text, above, at(wanted, above) ?? null);
  const index = indexIn(parent, path.at(-1));
  if (index < 0) return set(text, path, null); // it comes from a merge, which null overrides
  const edited = cut(text, parent, index);
  return valueOf(parse(edited)) === undefined ? verified(edited, doc, above, wanted, () => doc.deleteIn(path)) : edited;
}

/** Gives a map's entry another key, in its place. */
export function rename(text: string, path: Path, key: string): string {
  const [doc, above] = [parse(text), path.slice(0, -1)];
  const parent = doc.getIn(above, true);
  const pair = isMap(parent) ? parent.items[indexIn(parent, path.at(-1))] : undefined;
  if (pair) return splice(text, [startOf(pair), endOf(text, pair.key)], inline(key));
  return remove(set(text, [...above, key], at(valueOf(doc), path) ?? null), path);
}

/** Swaps a list's item with the next. Each takes its comments along. */
export function swap(text: string, path: Path, index: number): string {
  const doc = parse(text);
  const [list, items] = [doc.getIn(path, true), listOf(at(valueOf(doc), path))];
  const swapped = items.toSpliced(index, 2, ...items.slice(index, index + 2).reverse());
  if (!isSeq(list)) return set(text, path, swapped);
  const [a, b] = [spanWithComments(text, list, index), spanWithComments(text, list, index + 1)];
  const edited = splice(splice(text, b, text.slice(...a)), a, text.slice(...b));
  return verified(edited, doc, path, withValue(valueOf(doc), path, swapped), () => {
    list.items.splice(index, 2, list.items[index + 1], list.items[index]);
  });
}

export function insert(text: string, path: Path, index: number, value: Value): string {
  let last = listOf(at(valueOf(parse(text)), path)).length;
  text = set(text, [...path, last], value);
  while (last > index) text = swap(text, path, --last);
  return text;
}
