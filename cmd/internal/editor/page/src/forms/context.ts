// What the pickers of one card can offer.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Column } from "../api";
import type { Part } from "../model/outline";
import { columnsOf } from "../model/preview";
import type { Schema } from "../model/schema";
import { attempt, draft } from "../model/state";
import type { Path } from "../yaml/value";

export const Offers = createContext({ columns: [] as Column[], sourceColumns: [] as Column[], names: new Map<string, Part>() });

export interface FieldProps {
  schema: Schema;
  path: Path;
  label: string;
  /** Whether emptying it removes its key. */
  optional?: boolean;
}

/** The columns that leave a part, asked for again once the text has rested. */
export function useColumns(part: Part | undefined, asRead = false): Column[] {
  const place = JSON.stringify(part?.point);
  const [known, setKnown] = useState({ place: "", columns: [] as Column[] });
  useEffect(() => {
    const flight = new AbortController();
    const ask = () => attempt(columnsOf(part, asRead, flight.signal).then((columns) => setKnown({ place, columns })));
    const timer = setTimeout(ask, known.place === place ? 500 : 0);
    return () => {
      clearTimeout(timer);
      flight.abort();
    };
  }, [place, draft.value]);
  return known.place === place ? known.columns : [];
}

/** The names of the columns that a value of this schema may name. */
export function useColumnNames(schema: Schema): string[] {
  const { columns, sourceColumns } = useContext(Offers);
  const holds = (schema["x-bare"] ?? schema)["x-holds"];
  const offered = holds === "source column" ? sourceColumns : holds === "column" || holds === "SQL" ? columns : [];
  return offered.filter((column) => column.name !== "geom").map((column) => column.name);
}
