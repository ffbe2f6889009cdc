// Small controls that the forms share.
import { useLayoutEffect, useRef } from "preact/hooks";
import { freeName } from "../model/sources";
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

/** On a closed list, these keys would choose its first item at once. */
function openMenu(event: KeyboardEvent & { currentTarget: HTMLSelectElement }) {
  if (event.ctrlKey || event.metaKey || !/^(\S|Arrow.*|Page.*|Home|End)$/.test(event.key)) return;
  event.preventDefault();
  if ("showPicker" in HTMLSelectElement.prototype) event.currentTarget.showPicker();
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
      onKeyDown={value === undefined ? openMenu : undefined}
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

/** A name that changes once it is whole, since on the way it may pass through one that is taken. */
export function NameInput(props: { label: string; name: string; taken: string[]; onRename: (name: string) => void }) {
  const { label, name, taken, onRename } = props;
  const input = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => void (input.current && (input.current.value = name)), [name]);
  const commit = (input: HTMLInputElement) => {
    input.value = freeName(
      input.value || name,
      taken.filter((other) => other !== name),
    );
    if (input.value !== name) onRename(input.value);
  };
  return <input ref={input} class="name" aria-label={label} spellcheck={false} onChange={(e) => commit(e.currentTarget)} />;
}

interface ItemToolsProps {
  list: Path;
  index: number;
  count: number;
  onMove?: (to: number) => void;
  onRemove?: () => void;
}

/** Moves and removes a list's item. */
export function ItemTools({ list, index, count, onMove, onRemove }: ItemToolsProps) {
  const move = (to: number) => {
    edit((text) => swap(text, list, Math.min(index, to)));
    onMove?.(to);
  };
  const drop = () => {
    edit((text) => remove(text, [...list, index]));
    onRemove?.();
  };
  return (
    <span class="tools">
      <IconButton icon="up" label="Move up" disabled={index === 0} onClick={() => move(index - 1)} />
      <IconButton icon="down" label="Move down" disabled={index === count - 1} onClick={() => move(index + 1)} />
      <IconButton icon="close" label="Remove" onClick={drop} />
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
