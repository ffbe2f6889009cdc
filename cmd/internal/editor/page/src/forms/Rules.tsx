// A codelist's rules, a line each: one test, and the value that it gives.
import { labelOf, memberOf, resolve, type Schema } from "../model/schema";
import { valueAt } from "../model/state";
import { edit } from "../text/editor";
import { rename, set } from "../yaml/edit";
import { entriesOf, listOf } from "../yaml/value";
import type { FieldProps } from "./context";
import { ItemTools, Select } from "./controls";
import { Scalar } from "./Scalar";

export const isRules = (schema: Schema) => schema.items?.$ref?.endsWith("/mapping.Case") ?? false;

export function Rules({ schema, path }: FieldProps) {
  const [{ properties = {}, "x-order": keys = [] }, rules] = [resolve(memberOf(schema)), listOf(valueAt(path))];
  const tests = keys.filter((key) => key !== "value");
  const isFlag = (test: string) => properties[test]?.["x-type"] === "boolean";
  return (
    <div class="rows">
      {rules.map((rule, i) => {
        const present = tests.find((key) => key in entriesOf(rule));
        const test = present ?? "match";
        const field = (key: string) => <Scalar schema={properties[key] ?? {}} path={[...path, i, key]} label={labelOf(key)} />;
        const changeTest = (next: string) =>
          edit((text) => {
            if (present) text = rename(text, [...path, i, test], next);
            return present && isFlag(test) === isFlag(next) ? text : set(text, [...path, i, next], isFlag(next) ? "true" : "");
          });
        return (
          <div key={i} class="row rule" title={properties[test]?.description}>
            <Select
              label="Test"
              value={test}
              choices={tests}
              describe={(key) => labelOf(key.replace(/^is_/, ""))}
              onChoose={changeTest}
            />
            {!isFlag(test) && field(test)}
            <span class="sign">→</span>
            {field("value")}
            <ItemTools list={path} index={i} count={rules.length} />
          </div>
        );
      })}
      <div class="row actions">
        <button class="quiet" onClick={() => edit((text) => set(text, [...path, rules.length], { match: "", value: "" }))}>
          Add a rule
        </button>
      </div>
    </div>
  );
}
