// The ways to add a source: a file of the project, an upload, or an address.
import { useRef, useState } from "preact/hooks";
import { Select } from "../forms/controls";
import { listFiles, projectFiles } from "../model/files";
import { choicesOf, definition } from "../model/schema";
import { addFiles, addSource, literal } from "../model/sources";
import { attempt, pending } from "../model/state";
import { Choices, closeDialog, showDialog } from "../view/dialogs";
import { Prose } from "../view/Prose";

const formats = choicesOf(definition("config.Source").properties?.format);

function closeAnd(act: () => Promise<void>) {
  closeDialog();
  attempt(act());
}

function SourcePicker() {
  const [uri, setUri] = useState("");
  const [format, setFormat] = useState("");
  const [failure, setFailure] = useState("");
  const form = useRef<HTMLFormElement>(null);
  const fail = (error: Error) => (form.current ? setFailure(error.message) : attempt(Promise.reject(error)));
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
      <form
        ref={form}
        class="row"
        onSubmit={(e) => {
          e.preventDefault();
          setFailure("");
          // The dialog stays until the address works, so that a slip in it can be mended.
          addSource(uri.trim(), format).then(() => form.current && closeDialog(), fail);
        }}
      >
        <input
          aria-label="Address"
          placeholder="https://… or postgresql://…"
          value={uri}
          onInput={(e) => setUri(e.currentTarget.value)}
        />
        <span class="kind">
          <Select label="Format" value={format} choices={formats} blank="Format" onChoose={setFormat} />
        </span>
        <button disabled={!uri || !!pending.value}>Connect</button>
      </form>
      {failure && (
        <p class="failure" role="alert">
          <Prose text={failure} />
        </p>
      )}
    </>
  );
}

export function showSourcePicker() {
  attempt(listFiles());
  showDialog({ title: "Add a source", content: <SourcePicker /> });
}
