// Completes keys, choices, sources, columns and functions, by the schema of the place that is being typed in.
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { outlineOf, scopeAt } from "../model/outline";
import { columnsOf } from "../model/preview";
import { catalog, choicesOf, memberOf, resolve, type Schema, schemaAt } from "../model/schema";
import { at, entriesOf, parse, type Path, pathAt, type Value, valueOf } from "../yaml/value";

/** Stands in for the word at the cursor, so that its place can be found. */
const mark = "gander_cursor";

export const quoteColumn = (name: string) => (/^[a-z_]\w*$/i.test(name) ? name : `"${name.replaceAll('"', '""')}"`);

function keysOf(schema: Schema, present: Value | undefined): Completion[] {
  return (schema["x-order"] ?? [])
    .filter((key) => !(key in entriesOf(present)))
    .map((key) => ({ label: key, apply: key + ": ", info: schema.properties?.[key]?.description }));
}

async function valuesOf(schema: Schema, file: Value, path: Path): Promise<Completion[]> {
  const scope = scopeAt(outlineOf(file, path[0] === "pipelines" ? Number(path[1]) : 0), path);
  const holds = schema["x-holds"];
  if (schema.enum) return choicesOf(schema).map((label, i) => ({ label, info: schema.enumDescriptions?.[i] }));
  if (schema["x-type"] === "boolean") return [{ label: "true" }, { label: "false" }];
  if (holds === "source") return [...scope.names.keys()].map((label) => ({ label }));
  if (holds !== "SQL" && holds !== "column" && holds !== "source column") return [];
  const isSummary = schemaAt(file, path.slice(0, -1))["x-bare"]?.["x-holds"] === "source column";
  const columns = await (holds === "source column" || isSummary ? columnsOf(scope.source, scope.isRead) : columnsOf(scope.rows));
  const named = columns.map(({ name, type }) => ({
    label: name,
    detail: type,
    boost: 1,
    apply: holds === "SQL" ? quoteColumn(name) : name,
  }));
  if (holds !== "SQL") return named;
  return [
    ...named,
    ...catalog.functions.map((f) => ({
      label: f.name,
      apply: f.name + "(",
      detail: f.signature.replace(f.name, ""),
      info: f.doc,
    })),
  ];
}

export async function complete(context: CompletionContext): Promise<CompletionResult | null> {
  const from = context.matchBefore(/[\w\u0080-\uffff]*/)?.from ?? context.pos;
  if (from === context.pos && !context.explicit) return null;
  // A key that has no colon yet is not YAML, so it is also tried with one.
  for (const stand of [mark, mark + ": "]) {
    const doc = parse(context.state.sliceDoc(0, from) + stand + context.state.sliceDoc(context.pos));
    const [file, path] = [valueOf(doc), pathAt(doc.contents, from + 1)];
    if (file === undefined) continue;
    const place = path.at(-1) === mark ? path.slice(0, -1) : path;
    const schema = schemaAt(file, place);
    const single = schema["x-single"] ? resolve(memberOf(schema)) : schema;
    const values = place === path ? await valuesOf(single["x-bare"] ?? single, file, path) : [];
    return { from, options: [...values, ...keysOf(schema, at(file, place))], validFor: /^[\w\u0080-\uffff]*$/ };
  }
  return null;
}
