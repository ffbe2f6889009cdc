// The pipeline as a diagram, left to right, with the rows on each connection.
import { useEffect, useRef } from "preact/hooks";
import type { Report } from "../api";
import type { Part } from "../model/outline";
import { counts } from "../model/preview";
import { progress, status } from "../model/run";
import { choose, outline, shownPart } from "../model/state";
import { count } from "./Prose";

const [width, height, gapX, gapY, margin] = [128, 30, 66, 12, 12];

interface Cell {
  column: number;
  lane: number;
}

/** Puts each part right of what it reads, in the first lane that has room for it and its connection. */
function layOut(parts: Part[]): Map<Part, Cell> {
  const cells = new Map<Part, Cell>();
  const taken = new Set<string>();
  const place = (part: Part, column: number, lane: number, from = column) => {
    const span = Array.from({ length: column - from + 1 }, (_, i) => from + i);
    while (span.some((column) => taken.has(`${column} ${lane}`))) lane++;
    span.forEach((column) => taken.add(`${column} ${lane}`));
    cells.set(part, { column, lane });
  };
  const visit = (part: Part): Cell | undefined => {
    if (cells.has(part)) return cells.get(part);
    const input = part.input && visit(part.input);
    const isLoose = (side: Part) => side.kind === "source" && !cells.has(side);
    const reads = [input, ...part.sides.filter((side) => !isLoose(side)).map(visit)];
    const column = Math.max(part.kind === "source" ? 0 : 1, ...reads.map((cell) => (cell?.column ?? -1) + 1));
    place(part, column, (input?.lane ?? 0) + (part.kind === "rejects" ? 1 : 0), input ? input.column + 1 : column);
    part.sides.filter(isLoose).forEach((side) => place(side, column - 1, 1));
    return cells.get(part);
  };
  const order = ["step", "layer", "rejects", "derived", "source"];
  parts.toSorted((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind)).forEach(visit);
  return cells;
}

function rowsLeaving({ point }: Part, report: Report | undefined): number | undefined {
  const pipeline = report?.pipelines?.find((pipeline) => pipeline.number === point.pipeline);
  if (point.layer !== undefined) return pipeline?.layers?.find((layer) => layer.name === point.layer)?.out;
  return pipeline?.steps?.findLast((step) => (point.step ? step.step === point.step : step.source === point.source))?.out;
}

const corner = ({ column, lane }: Cell) => ({ x: margin + column * (width + gapX), y: margin + lane * (height + gapY) });

function Connection({ from, to, kind, rows }: { from?: Cell; to: Cell; kind: string; rows?: number }) {
  if (!from) return null;
  const [a, b] = [corner(from), corner(to)];
  const [x1, y1, x2, y2] = [a.x + width, a.y + height / 2, b.x, b.y + height / 2];
  // A side source comes in from below, and a branch leaves early, so that the counts lie apart.
  const isBelow = kind === "side" && y1 > y2;
  const path = isBelow
    ? `M${x1} ${y1}H${x2 + 6}q14 0 14 -14V${y2 + height / 2}`
    : `M${x1} ${y1}C${x1 + 14} ${y1} ${x1 + 2} ${y2} ${x1 + 20} ${y2}H${x2}`;
  return (
    <g class={kind}>
      <path d={path} />
      <text x={(isBelow ? x1 : x2 - gapX) + gapX / 2 + (y1 < y2 ? 6 : 0)} y={(isBelow ? y1 : y2) - 5}>
        {rows === undefined ? "" : count(rows)}
      </text>
    </g>
  );
}

export function Flow() {
  const cells = layOut(outline.value.parts);
  const report = status.value === "running" ? progress.value : counts.value;
  const corners = [...cells.values()].map(corner);
  const size = {
    width: Math.max(...corners.map((c) => c.x)) + width + margin,
    height: Math.max(...corners.map((c) => c.y)) + height + margin,
  };
  const diagram = useRef<HTMLElement>(null);
  useEffect(() => {
    diagram.current?.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [shownPart.value?.key]);
  return (
    <nav class="flow" aria-label="Flow" ref={diagram}>
      <svg {...size} aria-hidden="true">
        {[...cells].map(([part, cell]) => [
          part.input && (
            <Connection
              from={cells.get(part.input)}
              to={cell}
              kind={part.kind}
              rows={rowsLeaving(part.point.layer === undefined ? part.input : part, report)}
            />
          ),
          part.sides.map((side) => (
            <Connection key={side.key} from={cells.get(side)} to={cell} kind="side" rows={rowsLeaving(side, report)} />
          )),
        ])}
      </svg>
      {outline.value.parts.map((part) => {
        const { x, y } = corner(cells.get(part) ?? { column: 0, lane: 0 });
        const style = { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
        return (
          <button
            key={part.key}
            class={part.kind}
            style={style}
            title={part.label}
            data-part={part.key}
            aria-pressed={part === shownPart.value}
            onClick={() => choose(part.key)}
          >
            {part.label || "Unnamed"}
          </button>
        );
      })}
    </nav>
  );
}
