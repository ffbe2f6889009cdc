import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import { Select } from "../forms/controls";
import { create, open, projectFiles, save } from "../model/files";
import { cancel, run, status } from "../model/run";
import { attempt, isDirty, opened, pending, text } from "../model/state";
import { editor } from "../text/editor";
import { Icon, IconButton } from "./icons";

export function Toolbar() {
  const isUnsaved = isDirty.value || !opened.value?.version;
  const [state] = [editor.state, text.value]; // the history changes with the text
  return (
    <header class="toolbar">
      <img src="bundle/icon.svg" alt="" width={24} height={24} />
      <h1>gander</h1>
      <Select
        label="Pipeline file"
        value={opened.value?.name ?? ""}
        choices={projectFiles.value.pipelines}
        onChoose={(name) => attempt(open(name))}
      />
      <button onClick={() => attempt(create())}>New</button>
      <button title="Ctrl+S" onClick={() => attempt(save())}>
        Save
      </button>
      <IconButton icon="undo" label="Undo" disabled={undoDepth(state) === 0} onClick={() => undo(editor)} />
      <IconButton icon="redo" label="Redo" disabled={redoDepth(state) === 0} onClick={() => redo(editor)} />
      <span class="muted" role="status">
        {pending.value || (isUnsaved ? "Not saved" : "Saved")}
      </span>
      <span class="spacer" />
      {status.value === "running" ? (
        <button class="danger" onClick={() => attempt(cancel())}>
          Cancel run
        </button>
      ) : (
        <button class="primary" title="Ctrl+Enter" onClick={() => attempt(run())}>
          <Icon name="run" />
          Run
        </button>
      )}
    </header>
  );
}
