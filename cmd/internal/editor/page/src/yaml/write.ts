// Spells the values that an edit adds.
import { stringify } from "yaml";
import { asWritten, isEntries, type Value } from "./value";

const quoted = (text: string) =>
  JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029]/g, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));

function scalar(text: string, inFlow: boolean): string {
  // The engine reads YAML 1.1, which has more line breaks, and more that ends a plain value inside braces.
  if (/[\n\r\u007f-\u009f\u2028\u2029]/.test(text) || (inFlow && /\?|^:/.test(text))) return quoted(text);
  const options = { ...asWritten, lineWidth: 0, flowCollectionPadding: false };
  return inFlow
    ? stringify([text], { ...options, collectionStyle: "flow" }).slice(1, -2)
    : stringify({ k: text }, options).slice("k: ".length, -1);
}

export function inline(value: Value, inFlow = true): string {
  if (value === null) return "null";
  if (typeof value === "string") return scalar(value, inFlow);
  if (Array.isArray(value)) return `[${value.map((item) => inline(item)).join(", ")}]`;
  const pairs = Object.entries(value).map(([key, item]) => `${inline(key)}: ${inline(item)}`);
  return `{${pairs.join(", ")}}`;
}

const isScalar = (value: Value) => value === null || typeof value === "string";

/** What follows a key's colon, in a block map whose keys have this indent. */
export function afterKey(value: Value, indent: string): string {
  const inner = indent + "  ";
  if (typeof value === "string" && /^\S[^\r]*\n[^\r]*\S$/.test(value)) return " |-\n" + value.replace(/^(?=.)/gm, inner);
  if (isEntries(value) && Object.keys(value).length > 0) return `\n${inner}${blockMap(value, inner)}`;
  if (Array.isArray(value) && !value.every(isScalar)) return value.map((v) => `\n${inner}${listItem(v, inner)}`).join("");
  return " " + inline(value, false);
}

export function blockMap(entries: Record<string, Value>, indent: string): string {
  return Object.entries(entries)
    .map(([key, value]) => `${inline(key)}:${afterKey(value, indent)}`)
    .join("\n" + indent);
}

/** An item of a block list, with its dash. Steps get a line for each key, and other flat maps one in all. */
export function listItem(value: Value, indent: string): string {
  const isTall = isEntries(value) && ("type" in value || !Object.values(value).every(isScalar));
  return "- " + (isTall ? blockMap(value, indent + "  ") : inline(value, false));
}
