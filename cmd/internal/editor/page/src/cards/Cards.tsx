// The pipeline as cards, from its sources down to its layers.
import { Offers } from "../forms/context";
import { Field, Form } from "../forms/Form";
import { Scalar } from "../forms/Scalar";
import { type Part, scopeAt } from "../model/outline";
import { definition, schemaAt } from "../model/schema";
import { chooseLayer, freeName } from "../model/sources";
import { attempt, choose, file, isSound, outline, shownPart, valueAt } from "../model/state";
import { edit } from "../text/editor";
import { Icon } from "../view/icons";
import { Prose } from "../view/Prose";
import { insert, remove, set } from "../yaml/edit";
import { entriesOf, listOf, type Path, textOf } from "../yaml/value";
import { inline } from "../yaml/write";
import { Card } from "./Card";
import { showGallery } from "./Gallery";
import { showSourcePicker } from "./SourcePicker";

const layerKeys = definition("config.Layer")["x-order"] ?? [];
/** The keys that have cards or fields of their own. */
const ownPlace = [
  ...layerKeys,
  "pipelines",
  "sources",
  "derived_sources",
  "base",
  "working_crs",
  "steps",
  "layers",
  "output",
  "outputs",
];

const partsOf = (...kinds: Part["kind"][]) => outline.value.parts.filter((part) => kinds.includes(part.kind));
const schemaOf = (path: Path) => schemaAt(file.value, path);
const textAt = (path: Path, key: string) => textOf(valueAt([...path, key]));

function summaryOf(part: Part): string {
  if (part.kind === "source") return textAt(part.path, "uri").replace(/\/\/[^/]*@|\?.*|password=.*/g, "…");
  const keys = part.kind === "layer" ? ["branch", "filter", "crs"] : Object.keys(entriesOf(valueAt(part.path)));
  return keys
    .filter((key) => key !== "type" && (key !== "id" || part.isSnapshot))
    .flatMap((key) => valueAt([...part.path, key]) || [])
    .map((value) => (typeof value === "string" ? value : inline(value)))
    .join(" · ");
}

function add(kind: Part["kind"], list: Path, value: Record<string, string>) {
  const index = listOf(valueAt(list)).length;
  edit((text) => insert(text, list, index, value));
  choose(`${kind}-${index}`);
}

function addDerived() {
  const ids = partsOf("source", "derived").map((part) => part.label);
  add("derived", [...outline.value.root, "derived_sources"], {
    id: freeName("derived", ids),
    from: shownPart.value?.point.source ?? ids[0] ?? "",
  });
}

/** Turns the one-layer shorthand into a list first. */
function addLayer() {
  const { destination, root } = outline.value;
  const list = [...destination, "layers"];
  const layer = freeName(
    "layer",
    partsOf("layer", "rejects").map((part) => part.label),
  );
  const own = Object.entries(entriesOf(valueAt(destination))).filter(
    ([key]) => layerKeys.includes(key) && !(key === "mapping" && destination === root),
  );
  if (listOf(valueAt(list)).length > 0 || own.length === 0) return add("layer", list, { layer });
  const layers = [Object.fromEntries(own), { layer }];
  edit((text) => own.reduce((text, [key]) => remove(text, [...destination, key]), set(text, list, layers)));
  choose("layer-1");
}

/** A table's cells are text, and its geometry is in them, so its card starts with the keys for that. */
const openKeysOf = (source: Path) =>
  /csv|xlsx/.test(textAt(source, "format") || textAt(source, "uri")) ? ["crs", "x_field", "y_field", "types"] : ["crs"];

function PartCard({ part }: { part: Part }) {
  const { key, kind, path, label, point } = part;
  const schema = schemaOf(path);
  const isLayerKey = (key: string) => layerKeys.includes(key) && !(key === "mapping" && path === outline.value.root);
  const omit = kind === "layer" ? schema["x-order"]?.filter((key) => !isLayerKey(key)) : schema.title ? ["type"] : [];
  const maps = (schema["x-order"] ?? []).filter(
    (key) => kind === "step" && /map|list/.test(schema.properties?.[key]?.["x-type"] ?? ""),
  );
  const open = kind === "layer" ? ["mapping"] : kind === "source" ? openKeysOf(path) : kind === "derived" ? ["buffer"] : maps;
  const hasBranches = [...part.names.values()].some((other) => other.isSnapshot);
  const badge = point.step ?? <Icon name={kind === "layer" ? "layer" : "source"} />;
  return (
    <Card id={key} title={label || "Unnamed"} summary={summaryOf(part)} badge={badge} path={path}>
      {kind === "step" && <Help type={schema.title ?? ""} />}
      <Form key={schema.title} schema={schema} path={path} omit={omit} open={hasBranches ? [...open, "branch"] : open} />
      {kind === "source" && (
        <button class="quiet" onClick={() => attempt(chooseLayer(path))}>
          List its layers
        </button>
      )}
    </Card>
  );
}

function Help({ type }: { type: string }) {
  const step = definition("step." + type);
  return (
    <details class="help">
      <summary>
        <Prose text={step.description} />
      </summary>
      <p>
        <Prose text={step["x-details"]} />
      </p>
      <p>{step["x-example"]?.about}</p>
      <pre>{step["x-example"]?.steps}</pre>
    </details>
  );
}

function Setting({ label, path, optional }: { label: string; path: Path; optional?: boolean }) {
  const { names } = scopeAt(outline.value, []);
  const sources = new Map([...names].filter(([, part]) => part.kind !== "step"));
  return (
    <div class="setting" title={schemaOf(path).description}>
      <span class="label">{label}</span>
      <Offers.Provider value={{ columns: [], sourceColumns: [], names: sources }}>
        <Scalar schema={schemaOf(path)} path={path} label={label} optional={optional} />
      </Offers.Provider>
    </div>
  );
}

function Heading({ title, actions }: { title: string; actions: Record<string, () => void> }) {
  return (
    <div class="heading">
      <h2>{title}</h2>
      {Object.entries(actions).map(([label, act]) => (
        <button key={label} class="quiet" onClick={() => act()}>
          <Icon name="add" />
          {label}
        </button>
      ))}
    </div>
  );
}

/** What the CRS fields suggest. */
function KnownCRSs() {
  const codes = new Set([...partsOf("source").map((part) => textAt(part.path, "crs")), "EPSG:4326"].filter(Boolean));
  const options = () => [...codes].map((code) => <option key={code} value={code} />);
  return (
    <>
      <datalist id="crs">{options()}</datalist>
      <datalist id="working-crs">
        <option value="auto">The base's UTM zone, in metres</option>
        {options()}
      </datalist>
    </>
  );
}

export function Cards() {
  const { root, destination } = outline.value;
  const mapping = [...root, "mapping"];
  const mapped = listOf(valueAt(mapping)).length;
  const cards = (...kinds: Part["kind"][]) => partsOf(...kinds).map((part) => <PartCard key={part.key} part={part} />);
  return (
    <fieldset class="cards" disabled={!isSound.value}>
      {!isSound.value && <p class="note">The text is not valid YAML. Mend it in the YAML view to use the cards.</p>}
      <Heading title="Sources" actions={{ Derive: addDerived, "Add source": showSourcePicker }} />
      {cards("source", "derived")}
      <Heading title="Steps" actions={{ "Add step": showGallery }} />
      <Setting label="Start from" path={[...root, "base"]} />
      <Setting label="Working CRS" path={[...root, "working_crs"]} optional />
      {cards("step")}
      <Heading title="Output" actions={{ "Add layer": addLayer }} />
      <Setting label="Write to" path={destination === root ? ["output"] : [...destination, "path"]} />
      <Card
        id="mapping"
        title="Mapping"
        summary={mapped ? `${mapped} ${mapped === 1 ? "column" : "columns"}` : "all columns"}
        badge={<Icon name="columns" />}
        path={mapping}
      >
        <Field schema={schemaOf(mapping)} path={mapping} label="Mapping" />
      </Card>
      {cards("layer")}
      <Heading title="Settings" actions={{}} />
      <Card id="settings" title="Name and parameters" summary="" badge={<Icon name="more" />} path={root}>
        {root.length > 0 && <h3>This pipeline</h3>}
        <Form schema={schemaOf(root)} path={root} omit={ownPlace} open={["params"]} />
        {root.length > 0 && <h3>The file</h3>}
        {root.length > 0 && <Form schema={schemaOf([])} path={[]} omit={ownPlace} open={["params"]} />}
      </Card>
      <KnownCRSs />
    </fieldset>
  );
}
