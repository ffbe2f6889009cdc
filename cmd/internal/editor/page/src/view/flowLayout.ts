// Places a pipeline's parts on a grid: the main chain in one lane, what it looks things up in above, and branches below.
import type { Outline, Part } from "../model/outline";

export interface Cell {
  column: number;
  lane: number;
}

export function layOut({ parts, end }: Outline): Map<Part, Cell> {
  const cells = new Map<Part, Cell>();
  const taken = new Set<string>();
  const isFree = (from: number, to: number, lane: number) => {
    for (let column = from; column <= to; column++) if (taken.has(`${column} ${lane}`)) return false;
    return true;
  };
  const place = (part: Part, column: number, lane: number) => {
    taken.add(`${column} ${lane}`);
    cells.set(part, { column, lane });
  };

  const follow = (part: Part | undefined): Cell | undefined => {
    if (!part || cells.has(part)) return part && cells.get(part);
    const input = follow(part.input);
    const column = input ? input.column + 1 : 0;
    let lane = (input?.lane ?? 0) + (part.kind === "rejects" ? 1 : 0);
    while (!isFree(column, column, lane)) lane++;
    place(part, column, lane);
    return cells.get(part);
  };
  follow(end);
  for (const kind of ["step", "layer", "rejects"]) parts.filter((part) => part.kind === kind).forEach(follow);

  // A source stands straight above or below its first reader, with what it is derived from to its left.
  for (const [reader, { column, lane: home }] of [...cells]) {
    for (const side of reader.sides) {
      const chain: Part[] = [];
      for (let part: Part | undefined = side; part && !cells.has(part); part = part.input) chain.push(part);
      const direction = home > 0 ? 1 : -1;
      let lane = home + direction;
      while (!isFree(column - chain.length + 1, column, lane)) lane += direction;
      chain.forEach((part, i) => place(part, column - i, lane));
    }
  }
  // What nothing reads yet waits in the lane above.
  for (const part of parts.filter((part) => !cells.has(part))) {
    let column = part.input ? (cells.get(part.input)?.column ?? 0) + 1 : 0;
    while (!isFree(column, column, -1)) column++;
    place(part, column, -1);
  }

  const all = [...cells.values()];
  const [left, top] = [Math.min(...all.map((cell) => cell.column)), Math.min(...all.map((cell) => cell.lane))];
  return new Map([...cells].map(([part, { column, lane }]) => [part, { column: column - left, lane: lane - top }]));
}
