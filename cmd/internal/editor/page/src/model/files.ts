// Opening, making and saving pipeline files.
import { batch, signal } from "@preact/signals";
import { get, isConflict, post, withQuery } from "../api";
import { load } from "../text/editor";
import { confirm, prompt } from "../view/dialogs";
import { inline } from "../yaml/write";
import { showsAll } from "./preview";
import { choose, chosenPipeline, grants, isDirty, notice, opened, params, text } from "./state";

interface PipelineFile {
  name: string;
  text: string;
  version: string;
}

export const projectFiles = signal({ pipelines: [] as string[], data: [] as string[] });

export async function listFiles() {
  projectFiles.value = await get("files");
}

function show({ name, text: content, version }: PipelineFile) {
  batch(() => {
    load(content);
    opened.value = { name, version, saved: text.value, newline: content.includes("\r\n") ? "\r\n" : "\n" };
    [grants.value, params.value, chosenPipeline.value, showsAll.value] = [[], {}, 0, false];
    choose("");
    notice.value = "";
  });
  history.replaceState(null, "", "#" + encodeURIComponent(name));
}

const mayLeave = async () => !isDirty.value || confirm(`${opened.value?.name} has changes that are not saved.`, "Discard them");

export async function open(name: string) {
  if (await mayLeave()) show(await get(withQuery("pipeline", { name })));
}

/** Starts a file, which is on disk once it is saved. */
function start(stem: string) {
  const output = `output:\n  path: ${inline(`output/${stem}.gpkg`)}\n  layer: result\n`;
  show({ name: `pipelines/${stem}.yaml`, version: "", text: `sources: []\nbase:\nsteps: []\n${output}` });
}

export async function create() {
  const name = (await mayLeave()) && (await prompt("Name the new pipeline", "Create"));
  if (name) start(name.replace(/\.ya?ml$/, "").replace(/^\.|[/\\]/g, "_"));
}

export async function openFirst() {
  await listFiles();
  const { pipelines } = projectFiles.value;
  const name = pipelines.find((name) => "#" + encodeURIComponent(name) === location.hash) ?? pipelines[0];
  start("untitled");
  if (name) await open(name);
}

/** Takes up what another program saved, unless there are changes here. */
export async function refresh() {
  await listFiles();
  const file = opened.value;
  if (!file || !projectFiles.value.pipelines.includes(file.name)) return;
  const onDisk = await get<PipelineFile>(withQuery("pipeline", { name: file.name }));
  if (file.version && opened.value === file && !isDirty.value && onDisk.version !== file.version) show(onDisk);
}

export async function save(replace = false): Promise<void> {
  const [file, saved] = [opened.value, text.value];
  if (!file) return;
  try {
    const { name, version } = file;
    const written = await post<PipelineFile>("save", { name, version, replace, text: saved.replaceAll("\n", file.newline) });
    if (opened.value === file) opened.value = { ...file, saved, version: written.version };
    await listFiles();
  } catch (error) {
    if (!isConflict(error)) throw error;
    if (await confirm(error.message, "Overwrite it")) await save(true);
  }
}
