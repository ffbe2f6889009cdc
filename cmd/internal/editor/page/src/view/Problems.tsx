import type { Problem } from "../api";
import { reveal } from "../text/editor";
import { Prose } from "./Prose";

/** Problems, each of which leads to its place in the text. */
export function ProblemList({ problems }: { problems: Problem[] }) {
  return (
    <div class="problems">
      {problems.map((problem, i) => (
        <button key={i} class={problem.warning ? "problem warning" : "problem"} onClick={() => reveal(problem)}>
          <span>
            <Prose text={problem.message} />
            {problem.hint && (
              <small>
                <Prose text={problem.hint} />
              </small>
            )}
          </span>
          {problem.line && <small>line {problem.line}</small>}
        </button>
      ))}
    </div>
  );
}
