import { useMutation } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useRules, useTools } from "../api/queries";
import type { Policy } from "../api/types";
import { count } from "../format";
import { actOn } from "../page/actions";
import { Button, IconButton } from "../parts/Button";
import { Segments } from "../parts/Choice";
import { Part, Sheet } from "../parts/Layout";
import { Badge, Failure, Notice } from "../parts/Notice";
import { clearRule, isUnbound, policyOptions, RuleToggle, setRule } from "./RuleToggle";
import { MEANINGS } from "./wording";

export function RulesView(): ReactNode {
  const rules = useRules();
  const excepted = new Set(rules.filter((rule) => rule.tool !== null).map((rule) => rule.origin));
  return (
    <Sheet
      title="Rules"
      lead="Who may call an origin's tools. A rule applies at once, also to the browser's own agent and to extensions."
    >
      <Unbound />
      <NewRule />
      {rules.length > 0 && (
        <ul className="card" aria-label="All rules">
          {rules.map(({ origin, tool, policy }) => (
            <li key={`${origin} ${tool}`} className="row">
              <span className="clip" title={origin}>
                {origin}
              </span>
              {tool === null ? (
                <span className="faint nowrap">{excepted.has(origin) ? "all other tools" : "all tools"}</span>
              ) : (
                <code className="clip" title={tool}>
                  {tool}
                </code>
              )}
              {tool !== null && <Badge>exception</Badge>}
              <span className="grow" />
              <RuleToggle origin={origin} tool={tool} />
              <IconButton
                icon={Trash2}
                label={`Clear the rule for ${tool ?? origin}`}
                onClick={() => clearRule({ origin, tool, policy })}
              />
            </li>
          ))}
        </ul>
      )}
      <Part title="What each means">
        <dl className="facts">
          {[{ label: "No rule", title: MEANINGS.none }, ...policyOptions()].map(({ label, title }) => [
            <dt key={`${title} label`}>{label}</dt>,
            <dd key={title}>{title}</dd>,
          ])}
        </dl>
        <p className="muted">
          An exception outranks its origin&apos;s rule. A tool&apos;s own name outranks patterns, of which the strictest
          wins.
        </p>
        <p className="muted">
          A rule is no defence against the page itself, or a program that runs its own code in the page.
        </p>
      </Part>
    </Sheet>
  );
}

function Unbound(): ReactNode {
  const unbound = useTools().filter(isUnbound);
  return [...Map.groupBy(unbound, (tool) => tool.page)].map(([page, tools]) => (
    <Notice
      key={page}
      tone="warning"
      action={
        tools.some((tool) => tool.ungated?.reloadHelps) && <Button onClick={() => actOn(page, "reload")}>Reload</Button>
      }
    >
      Other callers can still run {count(tools.length, "tool")} of {tools[0]?.url}
      {tools.length > 1 && `, such as ${tools[0]?.name}`}. {tools[0]?.ungated?.reason}
    </Notice>
  ));
}

function NewRule(): ReactNode {
  const [origin, setOrigin] = useState("");
  const [tool, setTool] = useState("");
  const [policy, setPolicy] = useState<Policy>("ask");
  const add = useMutation({
    mutationFn: () => setRule({ origin, tool: tool.trim() || null, policy }),
    onSuccess() {
      setOrigin("");
      setTool("");
    },
  });
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate();
      }}
    >
      <div className="row">
        <input
          aria-label="Origin"
          placeholder="https://example.com"
          value={origin}
          onChange={(e) => setOrigin(e.target.value)}
        />
        <input
          aria-label="Tool"
          placeholder="Tool, or delete_* (optional)"
          value={tool}
          onChange={(e) => setTool(e.target.value)}
        />
        <Segments label="Policy of the new rule" options={policyOptions()} value={policy} onChange={setPolicy} />
        <Button type="submit" icon={Plus} disabled={!origin.trim()}>
          Add
        </Button>
      </div>
      <Failure error={add.error} />
    </form>
  );
}
