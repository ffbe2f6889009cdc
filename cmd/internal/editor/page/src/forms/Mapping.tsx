// The columns to write: each has a name, one kind of value and maybe a cast.
import { labelOf, memberOf, resolve, type Schema } from "../model/schema";
import { valueAt } from "../model/state";
import { edit } from "../text/editor";
import { remove, rename, set } from "../yaml/edit";
import { at, entriesOf, listOf, type Path, textOf, type Value } from "../yaml/value";
import { type FieldProps, useColumnNames } from "./context";
import { AddColumns, ItemTools, Select } from "./controls";
import { Field, Form } from "./Form";
import { sqlTypes } from "./Types";

const kindNames: Record<string, string> = {
  from: "Column",
  const: "Constant",
  expr: "SQL",
  func: "Function",
  codelist: "Codelist",
};

export const isMapping = (schema: Schema) => schema.items?.$ref?.endsWith("/mapping.Item") ?? false;

export function Mapping({ schema, path }: FieldProps) {
  const [item, items] = [resolve(memberOf(schema)), listOf(valueAt(path))];
  const unmapped = useColumnNames(item.properties?.from ?? {}).filter(
    (name) => !items.some((item) => at(item, ["from"]) === name),
  );
  const append = (added: Value[]) =>
    edit((text) => added.reduce<string>((text, item, i) => set(text, [...path, items.length + i], item), text));
  return (
    <div class="rows">
      {items.map((_, i) => (
        <Item key={i} schema={item} list={path} index={i} count={items.length} />
      ))}
      <div class="row actions">
        <AddColumns names={unmapped} onAdd={(names) => append(names.map((name) => ({ to: name, from: name })))} />
        <button class="quiet" onClick={() => append([{ to: `column_${items.length + 1}`, expr: "" }])}>
          New column
        </button>
      </div>
    </div>
  );
}

function Item({ schema, list, index, count }: { schema: Schema; list: Path; index: number; count: number }) {
  const path = [...list, index];
  const item = entriesOf(valueAt(path));
  const kinds = (schema["x-order"] ?? []).filter((key) => !["to", "cast", "format"].includes(key));
  const kind = kinds.find((key) => item[key]) ?? kinds.find((key) => key in item) ?? "from";
  const field = (key: string, optional = false) => (
    <Field
      key={key}
      schema={resolve(schema.properties?.[key])}
      path={[...path, key]}
      label={kindNames[key] ?? labelOf(key)}
      optional={optional}
    />
  );
  const changeKind = (next: string) =>
    edit((text) => {
      const column = textOf(item.from);
      if (kind in item && !(next in item)) text = rename(text, [...path, kind], next);
      else text = remove(text, [...path, kind]);
      return set(text, [...path, next], next === "codelist" ? { source: column, cases: [{ match: "", value: "" }] } : "");
    });
  const cast = (type: string) => edit((text) => (type ? set(text, [...path, "cast"], type) : remove(text, [...path, "cast"])));
  return (
    <div class="item">
      <div class="row">
        {field("to")}
        <Select label="Cast" value={textOf(item.cast)} choices={sqlTypes} blank="No cast" onChoose={cast} />
        <ItemTools list={list} index={index} count={count} />
      </div>
      <div class="row">
        <span class="kind">
          <Select
            label="Kind of value"
            value={kind}
            choices={kinds}
            describe={(key) => kindNames[key] ?? key}
            onChoose={changeKind}
          />
        </span>
        {kind !== "codelist" && field(kind)}
      </div>
      {kind === "codelist" && (
        <Form schema={resolve(schema.properties?.codelist)} path={[...path, kind]} open={["cases", "default"]} />
      )}
      {("format" in item || /^(DATE|TIMESTAMP)$/i.test(textOf(item.cast))) && (
        <div class="row">
          <span class="kind label" title={schema.properties?.format?.description}>
            Format
          </span>
          {field("format", true)}
        </div>
      )}
    </div>
  );
}
