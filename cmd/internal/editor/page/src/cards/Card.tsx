// A card: a line that previews its part, and opens into its form.
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { Offers, useColumns } from "../forms/context";
import { ItemTools } from "../forms/controls";
import { scopeAt } from "../model/outline";
import { problems } from "../model/preview";
import { choose, document, openCard, outline, valueAt } from "../model/state";
import { placeOf } from "../text/editor";
import { ProblemList } from "../view/Problems";
import { listOf, type Path, rangeOf } from "../yaml/value";

interface CardProps {
  id: string;
  title: string;
  summary: string;
  badge: ComponentChildren;
  path: Path;
  children: ComponentChildren;
}

function problemsAt(path: Path) {
  const range = path === outline.value.root ? undefined : rangeOf(document.value, path);
  return problems.value.filter((problem) => {
    const place = placeOf(problem);
    return range && place && range[0] <= place.from && place.from < range[1];
  });
}

export function Card({ id, title, summary, badge, path, children }: CardProps) {
  const [isOpen, own, kind] = [openCard.value === id, problemsAt(path), id.replace(/-.*/, "")];
  const [list, index] = [path.slice(0, -1), path.at(-1)];
  const isItem = typeof index === "number" && path !== outline.value.root && path !== outline.value.destination;
  const card = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!isOpen) return;
    card.current?.scrollIntoView({ block: "nearest" });
    // A card that was just added or moved takes the focus.
    if (!window.document.activeElement?.closest(".flow")) card.current?.querySelector("button")?.focus();
  }, [isOpen]);
  return (
    <section
      ref={card}
      class={`card ${kind} ${isOpen ? "open" : ""} ${own.some((p) => !p.warning) ? "broken" : ""}`}
      data-card={id}
    >
      <header>
        <button class="title" aria-expanded={isOpen} onClick={() => (isOpen ? (openCard.value = "") : choose(id))}>
          <span class="badge">{badge}</span>
          <b>{title}</b>
          <span class="summary">{summary}</span>
        </button>
        {isOpen && isItem && (
          <ItemTools
            list={list}
            index={index}
            count={listOf(valueAt(list)).length}
            onMove={(to) => choose(`${kind}-${to}`)}
            onRemove={() => choose("")}
          />
        )}
      </header>
      {isOpen && (
        <Body path={path}>
          {children}
          <ProblemList problems={own} />
        </Body>
      )}
    </section>
  );
}

function Body({ path, children }: { path: Path; children: ComponentChildren }) {
  const { rows, source, isRead, names } = scopeAt(outline.value, path);
  const offers = { columns: useColumns(rows), sourceColumns: useColumns(source, isRead), names };
  return (
    <div class="body">
      <Offers.Provider value={offers}>{children}</Offers.Provider>
    </div>
  );
}
