// A source's columns to convert, each with its type.
import { valueAt } from "../model/state";
import { edit } from "../text/editor";
import { IconButton } from "../view/icons";
import { remove, set } from "../yaml/edit";
import { entriesOf, type Path, textOf } from "../yaml/value";
import { type FieldProps, useColumnNames } from "./context";
import { Select } from "./controls";

export const sqlTypes = ["VARCHAR", "INTEGER", "BIGINT", "DOUBLE", "DECIMAL(18,3)", "BOOLEAN", "DATE", "TIMESTAMP"];

export const isTypes = (path: Path) => path.at(-1) === "types" && path.at(-3) === "sources";

export function Types({ path }: FieldProps) {
  const types = entriesOf(valueAt(path));
  const others = useColumnNames({ "x-holds": "column" }).filter((name) => !Object.hasOwn(types, name));
  const convert = (name: string, type: string) => edit((text) => set(text, [...path, name], type));
  const forget = (name: string) => edit((text) => remove(text, Object.keys(types).length > 1 ? [...path, name] : path));
  return (
    <div class="rows">
      {Object.entries(types).map(([name, type]) => (
        <div key={name} class="row">
          <span class="summary column">{name}</span>
          <Select label={`Type of ${name}`} value={textOf(type)} choices={sqlTypes} onChoose={(type) => convert(name, type)} />
          <IconButton icon="close" label="Remove" onClick={() => forget(name)} />
        </div>
      ))}
      <div class="row actions">
        <Select
          label="Convert a column"
          blank="Convert a column…"
          choices={others}
          onChoose={(name) => convert(name, "DOUBLE")}
        />
      </div>
    </div>
  );
}
