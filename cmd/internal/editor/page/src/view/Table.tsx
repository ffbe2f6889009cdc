// The previewed rows, a page at a time. The server sorts and searches them.
import { useEffect, useRef, useState } from "preact/hooks";
import { get, type Row, type Rows, withQuery } from "../api";
import { selectedRow } from "../model/preview";
import { attempt, shownPart } from "../model/state";
import { IconButton } from "./icons";
import { count } from "./Prose";

interface Page {
  offset: number;
  size: number;
  total: number;
  rows: Row[];
  of: Rows;
}

const isNumber = (type = "") => /INT(EGER)?$|^(DOUBLE|FLOAT|DECIMAL)/.test(type);

function onRowKey(event: KeyboardEvent, row: HTMLElement) {
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling, Enter: row }[event.key];
  if (!(next instanceof HTMLElement)) return;
  event.preventDefault();
  next.focus();
  next.click();
}

export function Table({ rows }: { rows: Rows }) {
  const [view, setView] = useState({ search: "", sort: "", descending: "false", offset: "0" });
  const [page, setPage] = useState<Page>();
  const body = useRef<HTMLTableSectionElement>(null);
  const selected = selectedRow.value;
  const load = (query: Record<string, string>) => {
    const flight = new AbortController();
    attempt(
      get<Page>(withQuery(`previews/${rows.id}/rows`, query), flight.signal).then((page) => setPage({ ...page, of: rows })),
    );
    return () => flight.abort();
  };
  useEffect(() => load(view), [rows, view]);
  useEffect(() => (selected?.from === "map" ? load({ ...view, holding: String(selected.row) }) : undefined), [selected]);
  useEffect(() => {
    (body.current?.querySelector("[aria-selected=true]") ?? body.current?.firstElementChild)?.scrollIntoView({
      block: "nearest",
    });
  }, [page]);
  if (!page) return null;

  const columns = page.of.geometry ? page.of.columns.slice(0, -1) : page.of.columns;
  const turn = (pages: number) => setView({ ...view, offset: String(page.offset + pages * page.size) });
  const sortBy = (sort: string) =>
    setView({ ...view, sort, offset: "0", descending: String(view.sort === sort && view.descending === "false") });
  const focused = page.rows.find(({ row }) => row === selected?.row) ?? page.rows[0];
  return (
    <>
      <div class="drawer-tools">
        <input
          type="search"
          aria-label="Search the rows"
          placeholder="Search"
          onInput={(e) => setView({ ...view, offset: "0", search: e.currentTarget.value })}
        />
        <span class="muted">
          {page.total ? `${count(page.offset + 1)}–${count(page.offset + page.rows.length)} of ${count(page.total)}` : "No rows"}
        </span>
        <IconButton icon="left" label="Previous page" disabled={page.offset === 0} onClick={() => turn(-1)} />
        <IconButton icon="right" label="Next page" disabled={page.offset + page.size >= page.total} onClick={() => turn(1)} />
        <a href={withQuery(`api/previews/${rows.id}/csv`, view)} download={`${shownPart.value?.label}.csv`}>
          Export CSV
        </a>
      </div>
      <table class="data" role="grid">
        <thead>
          <tr>
            {columns.map(({ name, type }) => (
              <th
                key={name}
                class={isNumber(type) ? "number" : ""}
                aria-sort={view.sort !== name ? "none" : view.descending === "true" ? "descending" : "ascending"}
              >
                <button onClick={() => sortBy(name)}>
                  {name} <small>{type.toLowerCase()}</small>
                </button>
              </th>
            ))}
            <td class="rest" />
          </tr>
        </thead>
        <tbody ref={body}>
          {page.rows.map(({ row, cells }) => (
            <tr
              key={row}
              tabIndex={row === focused?.row ? 0 : -1}
              aria-selected={row === selected?.row}
              onClick={() => (selectedRow.value = { row, from: "table" })}
              onKeyDown={(e) => onRowKey(e, e.currentTarget)}
            >
              {cells.map((cell, i) => (
                <td key={i} class={`${cell === null ? "null" : ""} ${isNumber(columns[i]?.type) ? "number" : ""}`}>
                  {cell ?? "null"}
                </td>
              ))}
              <td class="rest" />
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
