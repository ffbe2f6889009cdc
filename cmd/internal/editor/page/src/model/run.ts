// A run of the open pipeline, followed as it happens.
import { signal } from "@preact/signals";
import { post, type Report, request } from "../api";
import { draft, drawer } from "./state";

type End = "finished" | "failed" | "cancelled";

export const status = signal<End | "running" | undefined>(undefined);
export const progress = signal<Report | undefined>(undefined);
export const log = signal<string[]>([]);

function take(line: string) {
  const event = JSON.parse(line) as { progress?: Report; log?: string; end?: End };
  if (event.progress) progress.value = event.progress;
  if (event.log) log.value = [...log.value, event.log];
  if (event.end) status.value = event.end;
}

export async function run() {
  if (status.value === "running") return;
  [status.value, progress.value, log.value, drawer.value] = ["running", undefined, [], "Run"];
  try {
    const { body } = await request("run", { method: "POST", body: JSON.stringify(draft.value) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      const lines = (rest + chunk.value).split("\n");
      rest = lines.pop() ?? "";
      lines.forEach(take);
    }
  } finally {
    if (status.peek() === "running") status.value = "failed";
  }
}

export const cancel = () => post("cancel", null);
