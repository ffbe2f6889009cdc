/** The engine's help text, in which backticks mark code. */
export function Prose({ text = "" }: { text?: string }) {
  return <span>{text.split("`").map((piece, i) => (i % 2 ? <code key={i}>{piece}</code> : piece))}</span>;
}

export const count = (n: number) => n.toLocaleString("en");

export const rowCount = (n: number) => `${count(n)} ${n === 1 ? "row" : "rows"}`;
