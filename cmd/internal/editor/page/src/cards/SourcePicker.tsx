// The ways to add a source: a file of the project, an upload, or an address.
import { useState } from "preact/hooks";
import { Select } from "../forms/controls";
import { listFiles, projectFiles } from "../model/files";
import { choicesOf, definition } from "../model/schema";
import { addFiles, addSource, literal } from "../model/sources";
import { attempt } from "../model/state";
import { Choices, closeDialog, showDialog } from "../view/dialogs";

const formats = choicesOf(definition("config.Source").properties?.format);

function closeAnd(act: () => Promise<void>) {
  closeDialog();
  attempt(act());
}

function SourcePicker() {
  const [uri, setUri] = useState("");
  const [format, setFormat] = useState("");
  return (
    <>
      <h3>From the project</h3>
      <Choices choices={projectFiles.value.data} onChoose={(name) => closeAnd(() => addSource(literal(name)))} />
      <h3>From this computer, kept in data/</h3>
      <input
        type="file"
        multiple
        aria-label="Upload files"
        onChange={(e) => closeAnd(() => addFiles([...(e.currentTarget.files ?? [])]))}
      />
      <h3>From a URL, service or database</h3>
      <div class="row">
        <input
          aria-label="Address"
          placeholder="https://… or postgresql://…"
          value={uri}
          onInput={(e) => setUri(e.currentTarget.value)}
        />
        <span class="kind">
          <Select label="Format" value={format} choices={formats} blank="Format" onChoose={setFormat} />
        </span>
        <button disabled={!uri} onClick={() => closeAnd(() => addSource(uri.trim(), format))}>
          Connect
        </button>
      </div>
    </>
  );
}

export function showSourcePicker() {
  attempt(listFiles());
  showDialog({ title: "Add a source", content: <SourcePicker /> });
}
