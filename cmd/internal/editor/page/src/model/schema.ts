// The engine's declarations, from which every form, list and help text is made.
import { get } from "../api";
import { at, entriesOf, type Path, textOf, type Value } from "../yaml/value";

export interface Schema {
  $ref?: string;
  title?: string;
  description?: string;
  default?: string | number | boolean;
  enum?: (string | null)[];
  enumDescriptions?: string[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
  "x-type"?: "text" | "number" | "integer" | "boolean" | "value" | "list" | "map" | "object";
  "x-holds"?: "SQL" | "column" | "source column" | "source" | "layer" | "CRS";
  "x-order"?: string[];
  "x-bare"?: Schema;
  "x-single"?: boolean;
  "x-group"?: string;
  "x-details"?: string;
  "x-also-known-as"?: string[];
  "x-example"?: { about: string; steps: string };
}

export const catalog = await get<{
  schema: { definitions: Record<string, Schema> };
  functions: { name: string; signature: string; doc: string }[];
  basemap: string;
}>("catalog");

export const definition = (name: string): Schema => catalog.schema.definitions[name] ?? {};

export const choicesOf = (schema: Schema | undefined): string[] => (schema?.enum ?? []).filter((choice) => choice !== null);

export const stepTypes = choicesOf(definition("Step").properties?.type);

/** Follows a reference. A step's schema depends on its type. */
export function resolve(schema: Schema | undefined, value?: Value): Schema {
  const name = schema?.$ref?.split("/").at(-1);
  if (!name) return schema ?? {};
  const type = textOf(at(value, ["type"]));
  return definition(name === "Step" && stepTypes.includes(type) ? "step." + type : name);
}

/** The schema of a list's items, or of a map's values. */
export const memberOf = (schema: Schema): Schema | undefined =>
  schema.items ?? (typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined);

export function schemaAt(file: Value | undefined, path: Path): Schema {
  let schema = definition("pipelines" in entriesOf(file) ? "File" : "ShortFile");
  path.forEach((key, depth) => {
    schema = resolve(schema.properties?.[key] ?? memberOf(schema), at(file, path.slice(0, depth + 1)));
  });
  return schema;
}

/** The keys of an object that hold one kind of name. */
export const keysHolding = (schema: Schema, kind: Schema["x-holds"]): string[] =>
  (schema["x-order"] ?? []).filter((key) => schema.properties?.[key]?.["x-holds"] === kind);

export const labelOf = (key: string): string =>
  key
    .replaceAll("_", " ")
    .replace(/\b(crs|uri|id|url|gdpr|http|2d)\b/g, (word) => word.toUpperCase())
    .replace(/^./, (letter) => letter.toUpperCase());
