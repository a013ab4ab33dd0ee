import type { ReactNode } from "react";
import type { Call, Problem } from "../api/types";
import { sentence } from "../format";
import { Notice } from "../parts/Notice";

const MOST_PROBLEMS = 20;

/** What there is to know about a call besides its output. */
export function Remarks({ call }: { call: Call }): ReactNode {
  const { error, status } = call;
  const explained = status === "invalid" && call.inputProblems.length > 0;
  return (
    <>
      {error && !explained && (
        <Notice tone={status === "canceled" ? "info" : "error"}>
          <p className="prose">{error.message.slice(0, 5000)}</p>
          {error.stack && (
            <pre className="trace">{framesOf(error.stack, error.message).replaceAll(`(${call.origin}/`, "(/")}</pre>
          )}
        </Notice>
      )}
      <Problems problems={call.inputProblems}>
        The input breaks the schema{explained && ", so the tool did not run"}:
      </Problems>
      <Problems problems={call.outputProblems}>The output breaks outputSchema:</Problems>
      {call.notes?.map(({ text, severity }) =>
        severity ? (
          <Notice key={text} tone={severity}>
            {text}
          </Notice>
        ) : (
          <p key={text} className="muted">
            {text}
          </p>
        ),
      )}
    </>
  );
}

/** A stack begins with its error's message, which is shown already. */
function framesOf(stack: string, message: string): string {
  const frames = stack.startsWith(message) ? stack.slice(message.length) : stack;
  return frames.slice(0, 20_000).replace(/^\s+/gm, "");
}

function Problems({ problems, children }: { problems: Problem[]; children: ReactNode }): ReactNode {
  if (problems.length === 0) return null;
  return (
    <Notice tone="warning">
      {children}
      <ul className="bullets">
        {problems.slice(0, MOST_PROBLEMS).map((problem, index) => (
          <li key={index}>{sentence(problem)}</li>
        ))}
        {problems.length > MOST_PROBLEMS && <li>and {problems.length - MOST_PROBLEMS} more</li>}
      </ul>
    </Notice>
  );
}
