// Forms for any schema: objects, lists and maps, down to their scalars.
import { useState } from "preact/hooks";
import { labelOf, memberOf, resolve, type Schema } from "../model/schema";
import { freeName } from "../model/sources";
import { valueAt } from "../model/state";
import { edit } from "../text/editor";
import { IconButton } from "../view/icons";
import { remove, rename, set } from "../yaml/edit";
import { entriesOf, isEntries, listOf, type Path, textOf, type Value } from "../yaml/value";
import { type FieldProps, useColumnNames } from "./context";
import { AddColumns, ItemTools } from "./controls";
import { isMapping, Mapping } from "./Mapping";
import { isRules, Rules } from "./Rules";
import { Scalar } from "./Scalar";

/** How many of an object's keys show from the start, beside those that are required or set. */
const firstKeys = 2;

const isWide = (key: string, schema: Schema) =>
  ["uri", "url", "description"].includes(key) ||
  ["list", "map", "object"].includes(schema["x-type"] ?? "") ||
  schema["x-holds"] === "SQL";

export function Field(props: FieldProps) {
  const { schema, path } = props;
  if (isMapping(schema)) return <Mapping {...props} />;
  if (isRules(schema)) return <Rules {...props} />;
  if (schema["x-type"] === "list") return <List {...props} />;
  if (schema["x-type"] === "map") return <Entries {...props} />;
  if (schema["x-type"] !== "object") return <Scalar {...props} />;
  const bare = schema["x-bare"];
  if (!bare || isEntries(valueAt(path))) return <Form schema={schema} path={path} />;
  const widen = () => edit((text) => set(text, path, widened(schema, textOf(valueAt(path)))));
  return (
    <>
      <Scalar {...props} schema={bare} />
      <IconButton icon="more" label="More options" onClick={widen} />
    </>
  );
}

function widened(schema: Schema, value: string): Value {
  const key = schema["x-order"]?.find((key) => schema.properties?.[key]?.["x-holds"] === schema["x-bare"]?.["x-holds"]);
  return key && value ? { [key]: value } : {};
}

export function Form({ schema, path, omit = [], open = [] }: { schema: Schema; path: Path; omit?: string[]; open?: string[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const [shown] = useState(() => new Set(open)); // a key that is emptied stays in view
  const keys = (schema["x-order"] ?? []).filter((key) => !omit.includes(key));
  const isRequired = (key: string) => schema.required?.includes(key) ?? false;
  const leading = keys.filter((key) => key !== "branch").slice(0, firstKeys);
  for (const key of keys) {
    if (isRequired(key) || leading.includes(key) || valueAt([...path, key]) !== undefined) shown.add(key);
  }
  const hidden = keys.filter((key) => !shown.has(key));
  return (
    <div class="form">
      {keys
        .filter((key) => shown.has(key) || showsAll)
        .map((key) => {
          const field = resolve(schema.properties?.[key]);
          return (
            <div key={key} class={isWide(key, field) ? "field wide" : "field"} data-key={key}>
              <span class="label" title={field.description}>
                {labelOf(key)}
              </span>
              <Field schema={field} path={[...path, key]} label={labelOf(key)} optional={!isRequired(key)} />
              {showsAll && <small>{field.description}</small>}
            </div>
          );
        })}
      <button class="quiet more" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
        {showsAll ? "Fewer options" : hidden.length > 0 ? `More options (${hidden.length})` : "Explain the options"}
      </button>
    </div>
  );
}

const blankOf = (schema: Schema): Value => (schema["x-type"] === "object" && !schema["x-bare"] ? {} : "");

function List({ schema, path, label }: FieldProps) {
  const [member, value] = [resolve(memberOf(schema)), valueAt(path)];
  const items = typeof value === "string" ? [value] : listOf(value);
  const columns = useColumnNames(member).filter((name) => !items.includes(name));
  const append = (added: Value[]) =>
    edit((text) =>
      typeof value === "string"
        ? set(text, path, [value, ...added])
        : added.reduce<string>((text, item, i) => set(text, [...path, items.length + i], item), text),
    );
  const isOne = schema["x-single"] && !Array.isArray(value);
  return (
    <div class="rows">
      {isOne ? (
        <Field schema={member} path={path} label={label} />
      ) : (
        items.map((_, i) => (
          <div key={i} class="row">
            <Field schema={member} path={[...path, i]} label={`${label} ${i + 1}`} />
            <ItemTools list={path} index={i} count={items.length} />
          </div>
        ))
      )}
      <div class="row">
        {!schema["x-single"] && <AddColumns names={columns} onAdd={append} />}
        {(schema["x-single"] || columns.length === 0) && (
          <button class="quiet" onClick={() => append([blankOf(member)])}>
            Add {items.length > 0 || isOne ? "another" : "one"}
          </button>
        )}
      </div>
    </div>
  );
}

function Entries({ schema, path, label }: FieldProps) {
  const [member, entries] = [resolve(memberOf(schema)), entriesOf(valueAt(path))];
  const keys = Object.keys(entries);
  const columns = useColumnNames(member).filter((name) => !Object.values(entries).includes(name));
  const add = (names: string[], valueOf: (name: string) => Value) =>
    edit((text) => names.reduce((text, name) => set(text, [...path, freeName(name, keys)], valueOf(name)), text));
  const renameTo = (key: string, name: string) =>
    edit((text) =>
      rename(
        text,
        [...path, key],
        freeName(
          name,
          keys.filter((other) => other !== key),
        ),
      ),
    );
  return (
    <div class="rows">
      {keys.map((key, i) => (
        <div key={i} class="row">
          <input
            class="name"
            aria-label={`${label}: name`}
            defaultValue={key}
            key={key}
            onChange={(e) => renameTo(key, e.currentTarget.value)}
          />
          <span class="sign">=</span>
          <Field schema={member} path={[...path, key]} label={key} />
          <IconButton icon="close" label="Remove" onClick={() => edit((text) => remove(text, [...path, key]))} />
        </div>
      ))}
      <div class="row">
        <AddColumns names={columns} onAdd={(names) => add(names, (name) => name)} />
        <button class="quiet" onClick={() => add(["name"], () => blankOf(member))}>
          Add {columns.length > 0 ? "other" : "one"}
        </button>
      </div>
    </div>
  );
}
