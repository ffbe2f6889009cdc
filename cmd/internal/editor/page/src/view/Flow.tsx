// The pipeline as a diagram, left to right, with the rows on each connection.
import { useEffect, useRef } from "preact/hooks";
import type { Report } from "../api";
import type { Part } from "../model/outline";
import { counts } from "../model/preview";
import { progress, status } from "../model/run";
import { choose, draft, outline, shownPart, valueAt } from "../model/state";
import { type Cell, layOut } from "./flowLayout";
import { count } from "./Prose";

const [width, height, gapX, gapY, margin] = [124, 28, 60, 18, 12];

function rowsLeaving(part: Part, report: Report | undefined): number | undefined {
  const { point } = part;
  const pipeline = report?.pipelines?.find((pipeline) => pipeline.number === point.pipeline);
  if (point.layer !== undefined) return pipeline?.layers?.find((layer) => layer.name === point.layer)?.out;
  const step = pipeline?.steps?.findLast((step) => (point.step ? step.step === point.step : step.source === point.source));
  if (!step && part.isSnapshot && part.input) return rowsLeaving(part.input, report);
  return step?.out;
}

/** Row counts of sources, which are not read again for a derived source that an earlier preview kept. */
const lastRead = new Map<string, number>();

/** The rows that reach a part, or that a layer keeps. */
function rowsInto(part: Part, input: Part, report: Report | undefined): number | undefined {
  if (part.point.layer !== undefined) return rowsLeaving(part, report);
  const rows = rowsLeaving(input, report);
  if (part.kind !== "derived" || rows === undefined) return rows;
  const source = JSON.stringify([draft.value.params, valueAt(input.path)]);
  if (rows === 0 && rowsLeaving(part, report)) return lastRead.get(source);
  if (status.value !== "running") lastRead.set(source, rows);
  return rows;
}

const corner = ({ column, lane }: Cell) => ({ x: margin + column * (width + gapX), y: margin + lane * (height + gapY) });

/** From one box's right side to another's left. */
function onward(from: Cell, to: Cell) {
  const [a, b] = [corner(from), corner(to)];
  const [x1, y1, y2] = [a.x + width, a.y + height / 2, b.y + height / 2];
  const path = `M${x1} ${y1}C${x1 + 14} ${y1} ${x1 + 2} ${y2} ${x1 + 18} ${y2}H${b.x}`;
  return { path, x: b.x - gapX / 2 + (y1 === y2 ? 0 : 6), y: y2 - 5, anchor: "middle" };
}

/** Through the gap between two lanes, into a box's top or bottom. */
function sideways(from: Cell, to: Cell) {
  const [a, b, isDown] = [corner(from), corner(to), from.lane <= to.lane];
  const x2 = b.x + width / 2 - (from.column === to.column ? 0 : 40);
  const [y1, y2] = [from.lane < to.lane ? a.y + height : a.y, isDown ? b.y : b.y + height];
  const gap = y2 + (isDown ? -gapY : gapY) / 2;
  const x1 = from.column === to.column ? x2 : a.x + width - 16;
  return { path: `M${x1} ${y1}V${gap}H${x2}V${y2}`, x: x2 + 5, y: gap + 4, anchor: "start" };
}

function Connection({ from, to, kind, rows }: { from?: Cell; to: Cell; kind: string; rows?: number }) {
  if (!from) return null;
  const { path, x, y, anchor } = (kind === "side" || from.column >= to.column ? sideways : onward)(from, to);
  return (
    <g class={kind}>
      <path d={path} />
      <text x={x} y={y} text-anchor={anchor}>
        {rows === undefined ? "" : count(rows)}
      </text>
    </g>
  );
}

export function Flow() {
  const cells = layOut(outline.value);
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
            <Connection from={cells.get(part.input)} to={cell} kind={part.kind} rows={rowsInto(part, part.input, report)} />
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
