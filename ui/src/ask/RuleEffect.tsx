import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useRules } from "../api/queries";
import { read } from "../api/service";
import type { Call, Remember } from "../api/types";
import { count } from "../format";
import { originMeaning } from "../rules/wording";

type Props = { id: number; remember: Remember; asks: Call[] };

/** What each of the two answers would do besides answering this call. */
export function RuleEffect({ id, remember, asks }: Props): ReactNode {
  const rules = useRules();
  const { data } = useQuery({
    queryKey: ["PreviewAnswer", id, remember, asks.map(({ id }) => id), rules],
    queryFn: () =>
      Promise.all([
        read("PreviewAnswer", { id, answer: { kind: "allow", remember, input: null } }),
        read("PreviewAnswer", { id, answer: { kind: "deny", remember } }),
      ]),
    placeholderData: (previous, query) => (query?.queryKey[2] === remember ? previous : undefined),
  });
  const [allow, deny] = data ?? [];
  return (
    <dl className="facts rule-effect" role="status">
      <dt>Always allow</dt>
      <dd>
        {allow && allow.others > 0 && (
          <b>
            Also runs {count(allow.others, "other waiting call")}
            {allow.others > 1 && ", in order"}.{" "}
          </b>
        )}
        {allow && originMeaning("allow", allow.exceptions)}
      </dd>
      <dt>Always deny</dt>
      <dd>
        {deny && deny.others > 0 && `Also denies ${count(deny.others, "other waiting call")}. `}
        {deny && originMeaning("deny", deny.exceptions)}
      </dd>
    </dl>
  );
}
