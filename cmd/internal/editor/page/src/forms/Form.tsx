// Forms for any schema: objects, lists and maps, down to their scalars.
import { useContext, useState } from "preact/hooks";
import { choicesOf, labelOf, memberOf, resolve, type Schema, schemaAt } from "../model/schema";
import { freeName } from "../model/sources";
import { file, valueAt } from "../model/state";
import { edit } from "../text/editor";
import { IconButton } from "../view/icons";
import { remove, rename, set } from "../yaml/edit";
import { entriesOf, isEntries, listOf, type Path, textOf, type Value } from "../yaml/value";
import { type FieldProps, Offers, useColumnNames } from "./context";
import { AddColumns, ItemTools, NameInput } from "./controls";
import { isMapping, Mapping } from "./Mapping";
import { isRules, Rules } from "./Rules";
import { Scalar } from "./Scalar";
import { isTypes, Types } from "./Types";

/** How many of an object's keys show from the start, beside those that are required or set. */
const firstKeys = { step: 6, other: 3 };

const isWide = (key: string, schema: Schema) =>
  ["uri", "url", "description"].includes(key) ||
  ["list", "map", "object"].includes(schema["x-type"] ?? "") ||
  schema["x-holds"] === "SQL";

export function Field(props: FieldProps) {
  const { schema, path } = props;
  if (isMapping(schema)) return <Mapping {...props} />;
  if (isRules(schema)) return <Rules {...props} />;
  if (isTypes(path)) return <Types {...props} />;
  if (schema["x-type"] === "list") return <List {...props} />;
  if (schema["x-type"] === "map") return <Entries {...props} />;
  if (schema["x-type"] !== "object") return <Scalar {...props} />;
  const bare = schema["x-bare"];
  if (!bare) return <Form schema={schema} path={path} />;
  if (isEntries(valueAt(path))) return <Widened {...props} />;
  const widen = () => edit((text) => set(text, path, widened(schema, textOf(valueAt(path)))));
  return (
    <>
      <Scalar {...props} schema={bare} />
      <IconButton icon="more" label="More options" onClick={widen} />
    </>
  );
}

/** The long form of a value. That of a source's column is about the source's rows. */
function Widened({ schema, path }: FieldProps) {
  const offers = useContext(Offers);
  const columns = schema["x-bare"]?.["x-holds"] === "source column" ? offers.sourceColumns : offers.columns;
  return (
    <Offers.Provider value={{ ...offers, columns }}>
      <Form schema={schema} path={path} />
    </Offers.Provider>
  );
}

function widened(schema: Schema, value: string): Value {
  const key = schema["x-order"]?.find((key) => schema.properties?.[key]?.["x-holds"] === "column");
  return key && value ? { [key]: value } : {};
}

export function Form({ schema, path, omit = [], open = [] }: { schema: Schema; path: Path; omit?: string[]; open?: string[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const [shown] = useState(() => new Set(open)); // a key that is emptied stays in view
  const keys = (schema["x-order"] ?? []).filter((key) => !omit.includes(key));
  const isRequired = (key: string) => schema.required?.includes(key) ?? false;
  const leading = keys.filter((key) => key !== "branch").slice(0, firstKeys[schema.title ? "step" : "other"]);
  for (const key of keys) {
    if (isRequired(key) || leading.includes(key) || valueAt([...path, key]) !== undefined) shown.add(key);
  }
  const rest = keys.filter((key) => !shown.has(key));
  const hidden = rest.length === 1 && rest[0] !== "branch" ? [] : rest; // one is not worth a click
  return (
    <div class="form">
      {keys
        .filter((key) => !hidden.includes(key) || showsAll)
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

/** An aggregate that suits a column of any type. */
const summaryOf = (column: string): Value => ({ from: column, how: "first" });

function List({ schema, path, label }: FieldProps) {
  const [member, value] = [resolve(memberOf(schema)), valueAt(path)];
  const items = typeof value === "string" ? [value] : listOf(value);
  const isSummary = !!member.properties?.how;
  const columns = useColumnNames(isSummary ? { "x-holds": "column" } : member).filter((name) => !items.includes(name));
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
      <div class="row actions">
        {!schema["x-single"] && (
          <AddColumns names={columns} onAdd={(names) => append(isSummary ? names.map(summaryOf) : names)} />
        )}
        {isSummary && (
          <button class="quiet" onClick={() => append([{ to: "count", how: "count" }])}>
            Count the rows
          </button>
        )}
        {!isSummary && (schema["x-single"] || columns.length === 0) && (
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
  const match = [...path.slice(0, -1), "match"];
  const isSummary = textOf(valueAt(match)) === "summarize";
  const canSummarize = isSummary || (keys.length === 0 && choicesOf(schemaAt(file.value, match)).includes("summarize"));
  const { columns: reaching } = useContext(Offers);
  const taken = columns.length > 0 ? [...keys, ...reaching.map((column) => column.name)] : keys;
  const withEntry = (text: string, name: string, value: Value) => set(text, [...path, freeName(name, taken)], value);
  const addColumns = (names: string[]) =>
    edit((text) => names.reduce((text, name) => withEntry(text, name, isSummary ? summaryOf(name) : name), text));
  const addCount = () => edit((text) => withEntry(set(text, match, "summarize"), "count", { how: "count" }));
  return (
    <div class="rows">
      {keys.map((key, i) => (
        <div key={i} class="row entry">
          <NameInput
            label={`${label}: name`}
            name={key}
            taken={keys}
            onRename={(name) => edit((text) => rename(text, [...path, key], name))}
          />
          <span class="sign">=</span>
          <Field schema={member} path={[...path, key]} label={key} />
          <IconButton icon="close" label="Remove" onClick={() => edit((text) => remove(text, [...path, key]))} />
        </div>
      ))}
      <div class="row actions">
        <AddColumns names={columns} onAdd={addColumns} />
        {canSummarize && (
          <button class="quiet" onClick={addCount}>
            Count or sum up
          </button>
        )}
        {columns.length === 0 && !isSummary && (
          <button class="quiet" onClick={() => edit((text) => withEntry(text, "name", blankOf(member)))}>
            Add one
          </button>
        )}
      </div>
    </div>
  );
}
