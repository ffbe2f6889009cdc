// Small controls that the forms share.
import { edit } from "../text/editor";
import { IconButton } from "../view/icons";
import { remove, swap } from "../yaml/edit";
import type { Path } from "../yaml/value";

interface SelectProps {
  label: string;
  value?: string;
  choices: string[];
  blank?: string;
  describe?: (choice: string) => string;
  onChoose: (choice: string) => void;
}

/** With no value it is a menu, which goes back to blank after each choice. */
export function Select({ label, value, choices, blank, describe = (choice) => choice, onChoose }: SelectProps) {
  const all = value && !choices.includes(value) ? [value, ...choices] : choices;
  const choose = (select: HTMLSelectElement) => {
    const choice = select.value;
    select.value = value ?? "";
    onChoose(choice);
  };
  return (
    <select
      aria-label={label}
      class={value === undefined ? "menu" : value ? "" : "unset"}
      value={value ?? ""}
      onChange={(e) => choose(e.currentTarget)}
    >
      {blank !== undefined && <option value="">{blank}</option>}
      {all.map((choice) => (
        <option key={choice} value={choice}>
          {describe(choice)}
        </option>
      ))}
    </select>
  );
}

interface ItemToolsProps {
  list: Path;
  index: number;
  count: number;
  onMove?: (to: number) => void;
}

/** Moves and removes a list's item. */
export function ItemTools({ list, index, count, onMove }: ItemToolsProps) {
  const move = (to: number) => {
    edit((text) => swap(text, list, Math.min(index, to)));
    onMove?.(to);
  };
  return (
    <span class="tools">
      <IconButton icon="up" label="Move up" disabled={index === 0} onClick={() => move(index - 1)} />
      <IconButton icon="down" label="Move down" disabled={index === count - 1} onClick={() => move(index + 1)} />
      <IconButton icon="close" label="Remove" onClick={() => edit((text) => remove(text, [...list, index]))} />
    </span>
  );
}

export function AddColumns({ names, onAdd }: { names: string[]; onAdd: (names: string[]) => void }) {
  if (names.length === 0) return null;
  return (
    <>
      <Select label="Add a column" blank="Add a column…" choices={names} onChoose={(name) => onAdd([name])} />
      <button class="quiet" onClick={() => onAdd(names)}>
        All columns
      </button>
    </>
  );
}
