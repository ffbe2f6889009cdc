// One modal dialog at a time, and the questions that are asked in it.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { IconButton } from "./icons";

interface Dialog {
  title: string;
  content: ComponentChildren;
  wide?: boolean;
  onClose?: () => void;
}

const shown = signal<Dialog | undefined>(undefined);

export function closeDialog() {
  shown.value?.onClose?.();
  document.querySelector("dialog")?.close(); // gives the focus back
  shown.value = undefined;
}

export function showDialog(dialog: Dialog) {
  closeDialog();
  shown.value = dialog;
}

export function Dialogs() {
  const [element, dialog] = [useRef<HTMLDialogElement>(null), shown.value];
  useLayoutEffect(() => element.current?.showModal(), [dialog]);
  if (!dialog) return null;
  return (
    <dialog ref={element} class={dialog.wide ? "wide" : ""} aria-label={dialog.title} onCancel={closeDialog}>
      <h2>{dialog.title}</h2>
      {dialog.content}
      <IconButton icon="close" label="Close" onClick={closeDialog} />
    </dialog>
  );
}

function ask(title: string, content: (answer: (value: string) => void) => ComponentChildren): Promise<string | undefined> {
  return new Promise((resolve) => {
    const answer = (value: string) => {
      resolve(value);
      closeDialog();
    };
    showDialog({ title, content: content(answer), onClose: () => resolve(undefined) });
  });
}

export async function confirm(message: string, action: string): Promise<boolean> {
  const answer = await ask(message, (answer) => (
    <footer>
      <button onClick={closeDialog}>Cancel</button>
      <button class="danger" onClick={() => answer(action)}>
        {action}
      </button>
    </footer>
  ));
  return answer !== undefined;
}

export const prompt = (title: string, action: string) =>
  ask(title, (answer) => (
    <form
      class="row"
      onSubmit={(e) => {
        e.preventDefault();
        answer(e.currentTarget.querySelector("input")?.value.trim() ?? "");
      }}
    >
      <input aria-label={title} required />
      <button class="primary">{action}</button>
    </form>
  ));

export function Choices({ choices, onChoose }: { choices: string[]; onChoose: (choice: string) => void }) {
  const [query, setQuery] = useState("");
  const found = choices.filter((choice) => choice.toLowerCase().includes(query.toLowerCase()));
  const chooseFirst = (event: KeyboardEvent) => {
    if (event.key !== "Enter" || !found[0]) return;
    event.preventDefault();
    onChoose(found[0]);
  };
  return (
    <>
      {choices.length > 8 && (
        <input
          type="search"
          aria-label="Search"
          placeholder="Search"
          onInput={(e) => setQuery(e.currentTarget.value)}
          onKeyDown={chooseFirst}
        />
      )}
      <div class="choices">
        {found.slice(0, 500).map((choice) => (
          <button key={choice} onClick={() => onChoose(choice)}>
            {choice}
          </button>
        ))}
        {found.length === 0 && <p class="empty">There are none.</p>}
      </div>
    </>
  );
}

export const pick = (title: string, choices: string[]) => ask(title, (answer) => <Choices choices={choices} onChoose={answer} />);
