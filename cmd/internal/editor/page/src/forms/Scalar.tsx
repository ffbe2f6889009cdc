// The control for one text, number, choice or expression.
import { useContext, useRef, useState } from "preact/hooks";
import { choicesOf } from "../model/schema";
import { renamePart } from "../model/sources";
import { document, outline, text, valueAt } from "../model/state";
import { quoteColumn } from "../text/complete";
import { edit } from "../text/editor";
import { remove, set, setSpelling } from "../yaml/edit";
import { rangeOf, textOf } from "../yaml/value";
import { type FieldProps, Offers, useColumnNames } from "./context";
import { NameInput, Select } from "./controls";

export function Scalar({ schema, path, label, optional }: FieldProps) {
  const { names } = useContext(Offers);
  const [value, columns, holds] = [textOf(valueAt(path)), useColumnNames(schema), schema["x-holds"]];
  const fallback = schema.default === undefined ? "" : String(schema.default);
  const write = (next: string) => edit((text) => (next === "" && optional ? remove(text, path) : set(text, path, next)));

  if (schema["x-type"] === "value") return <Spelling schema={schema} path={path} label={label} />;
  if (path.at(-1) === "id") {
    const taken = [...(outline.value.parts.at(-1)?.names.keys() ?? [])];
    return <NameInput label={label} name={value} taken={taken} onRename={(name) => renamePart(path, name)} />;
  }
  if (holds === "SQL") return <Expression label={label} value={value} columns={columns} onWrite={write} />;
  let choices = schema.enum ? choicesOf(schema) : columns;
  if (schema["x-type"] === "boolean") choices = ["true", "false"];
  if (holds === "source") choices = [...names.keys()];
  if (path.at(-1) === "branch") choices = [...names].filter(([, part]) => part.kind === "step").map(([name]) => name);
  if (choices.length > 0) {
    const blank = optional ? (fallback ? `${fallback} (default)` : "Not set") : "Choose…";
    return <Select label={label} value={value} choices={choices} blank={blank} onChoose={write} />;
  }
  const isWorkingCRS = path.at(-1) === "working_crs";
  const placeholder = fallback || (holds !== "CRS" ? "" : isWorkingCRS ? "EPSG:… or auto" : "EPSG:…");
  return (
    <input
      aria-label={label}
      value={value}
      placeholder={placeholder}
      list={holds === "CRS" ? (isWorkingCRS ? "working-crs" : "crs") : undefined}
      spellcheck={false}
      onInput={(e) => write(e.currentTarget.value)}
    />
  );
}

function Expression(props: { label: string; value: string; columns: string[]; onWrite: (value: string) => void }) {
  const { label, value, columns, onWrite } = props;
  const area = useRef<HTMLTextAreaElement>(null);
  const insert = (name: string) => {
    if (!area.current) return;
    area.current.setRangeText(quoteColumn(name), area.current.selectionStart, area.current.selectionEnd, "end");
    area.current.focus();
    onWrite(area.current.value);
  };
  return (
    <span class="expression">
      <textarea
        ref={area}
        aria-label={label}
        rows={1}
        value={value}
        placeholder="SQL"
        spellcheck={false}
        onInput={(e) => onWrite(e.currentTarget.value)}
      />
      {columns.length > 0 && <Select label="Insert a column" blank="Column" choices={columns} onChoose={insert} />}
    </span>
  );
}

/** A value whose spelling gives its type. While it is typed, half a quote shows as typed. */
function Spelling({ path, label }: FieldProps) {
  const [typed, setTyped] = useState<string>();
  const range = rangeOf(document.value, path);
  const write = (spelling: string) => {
    setTyped(spelling);
    edit((text) => setSpelling(text, path, spelling));
  };
  const value = typed ?? (range ? text.value.slice(...range) : "");
  return (
    <input aria-label={label} value={value} onInput={(e) => write(e.currentTarget.value)} onBlur={() => setTyped(undefined)} />
  );
}
