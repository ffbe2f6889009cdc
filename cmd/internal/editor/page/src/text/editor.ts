// The text editor, which owns the text and its undo history. The cards edit through it too.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { effect } from "@preact/signals";
import type { Problem } from "../api";
import { problems } from "../model/preview";
import { isSound, text, view } from "../model/state";
import { complete } from "./complete";

const extensions = [
  lineNumbers(),
  highlightActiveLine(),
  history(),
  yaml(),
  bracketMatching(),
  syntaxHighlighting(classHighlighter),
  autocompletion({ override: [complete], icons: false }),
  keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ "aria-label": "Pipeline text" }),
  EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? ""),
  EditorView.updateListener.of((update) => {
    if (update.docChanged) text.value = update.state.doc.toString();
  }),
];

export const editor = new EditorView({ extensions });

/** Starts on another file, with nothing to undo. */
export function load(doc: string) {
  editor.setState(EditorState.create({ doc, extensions }));
  text.value = editor.state.doc.toString();
}

/** Changes the text as one step to undo. Typing in one field makes one step of many changes. */
export function edit(change: (text: string) => string) {
  if (!isSound.value) throw new Error("The text is not valid YAML. Mend that first.");
  const [before, after] = [text.value, change(text.value)];
  const most = Math.min(before.length, after.length);
  let [from, tail] = [0, 0];
  while (from < most && before[from] === after[from]) from++;
  while (from + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const isTyping = document.activeElement?.matches("input, textarea");
  editor.dispatch({
    changes: { from, to: before.length - tail, insert: after.slice(from, after.length - tail) },
    annotations: isTyping ? [] : isolateHistory.of("full"),
  });
}

/** A problem's place in the text. The engine counts characters, and the editor UTF-16 units. */
export function placeOf({ line, column = 1, width = 1 }: Problem): { from: number; to: number } | undefined {
  if (!line || line > editor.state.doc.lines) return undefined;
  const { from, text } = editor.state.doc.line(line);
  const offset = (characters: number) => from + [...text].slice(0, characters).join("").length;
  return { from: offset(column - 1), to: offset(column - 1 + width) };
}

export function reveal(problem: Problem) {
  const place = placeOf(problem);
  view.value = "YAML";
  requestAnimationFrame(() => {
    if (place) editor.dispatch({ selection: { anchor: place.from, head: place.to }, scrollIntoView: true });
    editor.focus();
  });
}

export function underlineProblems() {
  effect(() => {
    const underlined = problems.value.flatMap((problem) => {
      const place = placeOf(problem);
      const message = [problem.message, problem.hint].filter(Boolean).join("\n");
      return place ? { ...place, message, severity: problem.warning ? ("warning" as const) : ("error" as const) } : [];
    });
    editor.dispatch(setDiagnostics(editor.state, underlined));
  });
}
