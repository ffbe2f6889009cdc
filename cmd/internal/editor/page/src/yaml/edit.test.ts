import assert from "node:assert/strict";
import { test } from "node:test";
import { insert, remove, rename, set, setSpelling, swap } from "./edit";
import { at, parse, valueOf } from "./value";

const file = `# Top
code:   0301   # kept
sources:
  - {id: a,   uri: 'a.csv'}  # first
steps:
  # Why filter
  - type: filter
    where: x > 1.10 # soon

  # Why limit
  - type: limit
    count: 010
fields: {}
empty:
end: [a, b]
`;

const filter = "# Why filter\n  - type: filter\n    where: x > 1.10 # soon";
const limit = "# Why limit\n  - type: limit\n    count: 010";

const cases: [name: string, edited: () => string, before: string, after: string][] = [
  ["a scalar", () => set(file, ["code"], "0302"), "0301", "0302"],
  ["a scalar that needs quotes", () => set(file, ["steps", 0, "where"], "a: b"), "x > 1.10", '"a: b"'],
  ["a comma in a flow map", () => set(file, ["sources", 0, "uri"], "a,b"), "'a.csv'", '"a,b"'],
  ["a URL's query in a flow map", () => set(file, ["sources", 0, "uri"], "a?b"), "'a.csv'", '"a?b"'],
  ["several lines", () => set(file, ["steps", 0, "where"], "a\nb"), "x > 1.10 # soon", "|- # soon\n      a\n      b"],
  ["a new key in a flow map", () => set(file, ["sources", 0, "crs"], "EPSG:4326"), "'a.csv'", "'a.csv', crs: EPSG:4326"],
  ["a new key in a block map", () => set(file, ["steps", 0, "rejects"], "r"), "# soon", "# soon\n    rejects: r"],
  ["a pipeline's key in its place", () => set(file, ["base"], "a"), "# first", "# first\nbase: a"],
  ["into an empty map", () => set(file, ["fields", "n"], "name"), "fields: {}", "fields:\n  n: name"],
  ["into nothing", () => set(file, ["empty", 0], { to: "a" }), "empty:", "empty:\n  - {to: a}"],
  ["a quoted number", () => setSpelling(file, ["code"], "'12'"), "0301", "'12'"],
  ["rename", () => rename(file, ["steps", 1, "count"], "n"), "count", "n"],
  ["remove a key", () => remove(file, ["steps", 1, "count"]), "    count: 010\n", ""],
  ["remove the key after a dash", () => remove(file, ["steps", 1, "type"]), "type: limit\n    ", ""],
  ["remove from a flow map", () => remove(file, ["sources", 0, "id"]), "id: a,   ", ""],
  ["remove a step", () => remove(file, ["steps", 1]), `  ${limit}\n`, ""],
  ["swap steps", () => swap(file, ["steps"], 0), `${filter}\n\n  ${limit}`, `${limit}\n\n  ${filter}`],
  ["swap in a flow list", () => swap(file, ["end"], 0), "[a, b]", "[b, a]"],
  ["insert", () => insert(file, ["steps"], 1, { type: "x" }), limit, `- type: x\n  ${limit}`],
];
for (const [name, edited, before, after] of cases) {
  void test(name, () => assert.equal(edited(), file.replace(before, after)));
}

void test("an edit through an alias or a merge leaves the anchor's value alone", () => {
  const shared = "a: &x {k: one}\nb: *x\nc: {<<: *x}\n";
  assert.equal(set(shared, ["b", "k"], "two"), "a: &x {k: one}\nb:\n  k: two\nc: {<<: *x}\n");
  assert.equal(set(shared, ["c", "k"], "two"), "a: &x {k: one}\nb: *x\nc: {<<: *x, k: two}\n");
});

void test("any text reads back as it was set", () => {
  const paths = [["code"], ["empty"], ["sources", 0, "uri"], ["steps", 0, "where"], ["end", 2], ["new", "deep"]];
  for (const text of ["", " a ", "null", "#", "a #b", "- a", "{", "a\n", "a\n\n b", "'\"", "*x", "a]", "---"]) {
    for (const path of paths) {
      const edited = set(file, path, text);
      assert.equal(at(valueOf(parse(edited)), path), text);
      assert.ok(edited.includes("count: 010") && edited.includes("# soon") && edited.includes("{id: a,   uri"), edited);
    }
  }
});
