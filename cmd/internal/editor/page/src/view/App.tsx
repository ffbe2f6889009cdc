// The page's layout.
import type { Signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Cards } from "../cards/Cards";
import { Select } from "../forms/controls";
import { hasSources, preview, problems, rows } from "../model/preview";
import { choose, chosenPipeline, drawer, notice, pipelineIndex, pipelines, view } from "../model/state";
import { editor } from "../text/editor";
import { at, textOf } from "../yaml/value";
import { Dialogs } from "./dialogs";
import { Flow } from "./Flow";
import { History } from "./History";
import { IconButton } from "./icons";
import { ProblemList } from "./Problems";
import { Prose } from "./Prose";
import { RunLog } from "./RunLog";
import { Stage } from "./Stage";
import { Table } from "./Table";
import { Toolbar } from "./Toolbar";

function Tabs<T extends string>({ names, state, counts }: { names: T[]; state: Signal<T>; counts?: Partial<Record<T, number>> }) {
  return (
    <>
      {names.map((name) => (
        <button key={name} class="tab" aria-pressed={state.value === name} onClick={() => (state.value = name)}>
          {name}
          {!!counts?.[name] && <span class="tag failed">{counts[name]}</span>}
        </button>
      ))}
    </>
  );
}

function PipelinePicker() {
  if (pipelines.value.length < 2) return null;
  const describe = (index: string) => `${Number(index) + 1}. ${textOf(at(pipelines.value, [Number(index), "name"]))}`;
  const show = (index: string) => {
    chosenPipeline.value = Number(index);
    choose("");
  };
  return (
    <Select
      label="Pipeline"
      value={String(pipelineIndex.value)}
      choices={Object.keys(pipelines.value)}
      describe={describe}
      onChoose={show}
    />
  );
}

function Panel() {
  const textPane = useRef<HTMLDivElement>(null);
  useEffect(() => textPane.current?.append(editor.dom), []);
  return (
    <section class="panel" aria-label="Pipeline">
      <div class="tabs">
        <Tabs names={["Cards", "YAML"]} state={view} />
        <span class="spacer" />
        <PipelinePicker />
      </div>
      {view.value === "Cards" && <Cards />}
      <div class="text" ref={textPane} hidden={view.value !== "YAML"} />
    </section>
  );
}

function Drawer() {
  const [tab, found] = [drawer.value, problems.value];
  return (
    <section class="drawer" aria-label="Details">
      <div class="tabs">
        <Tabs
          names={["Table", "Problems", "Run", "History"]}
          state={drawer}
          counts={{ Problems: hasSources.value ? found.length : 0 }}
        />
      </div>
      <div class={preview.value?.rows ? "pane" : "pane stale"}>
        {tab === "Table" && (rows.value ? <Table rows={rows.value} /> : <p class="empty">There are no rows to show.</p>)}
        {tab === "Problems" && (found.length > 0 ? <ProblemList problems={found} /> : <p class="empty">No problems found.</p>)}
        {tab === "Run" && <RunLog />}
        {tab === "History" && <History />}
      </div>
    </section>
  );
}

function Notice() {
  if (!notice.value) return null;
  return (
    <div class="notice" role="alert">
      <Prose text={notice.value} />
      <IconButton icon="close" label="Dismiss" onClick={() => (notice.value = "")} />
    </div>
  );
}

export function App() {
  return (
    <>
      <Toolbar />
      <Panel />
      <main>
        <Flow />
        <Stage />
        <Drawer />
      </main>
      <Dialogs />
      <Notice />
    </>
  );
}
