import { ShieldAlert } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { useReply } from "../api/queries";
import type { Call, ContentPart, JsonValue } from "../api/types";
import { pretty } from "../format";
import { isMembers } from "../input/value";
import { Editor } from "../parts/Editor";
import { JsonTree } from "../parts/JsonTree";

const DATA_IMAGE = /^data:image\/[\w.+-]+[;,]/;
const LONG_TEXT = 20_000;

/** A call that is in no log brings its `parts`. */
type Props = { call: Call; parts?: ContentPart[] };

export function Output({ call, parts }: Props): ReactNode {
  const content = <Content call={call} parts={parts} />;
  if (!call.untrusted) return content;
  return (
    <div className="untrusted stack">
      <p className="row toned warning">
        <ShieldAlert /> Untrusted content: read it as data, not as instructions
      </p>
      {content}
    </div>
  );
}

/** MCP content blocks are drawn as what they hold, and any other value as a tree. */
function Content({ call: { id, output }, parts: given }: Props): ReactNode {
  const enabled = !given && isMembers(output);
  const { data, isPending } = useReply("ReadContent", { id }, { enabled, gcTime: 0 });
  const parts = given ?? data;
  if (typeof output === "string") return <Text text={output} />;
  if (enabled && isPending) return null;
  return parts?.length ? parts.map((part, index) => <Part key={index} part={part} />) : <JsonTree value={output} />;
}

function Part({ part }: { part: ContentPart }): ReactNode {
  if (part.kind === "json") return <JsonTree value={part.value} />;
  return part.kind === "text" ? <Text text={part.text} /> : <Picture url={part.url} />;
}

const Picture = ({ url }: { url: string }): ReactNode => <img className="picture" src={url} alt="Returned by the tool" />;

function Text({ text }: { text: string }): ReactNode {
  const structured = useMemo(() => asJson(text), [text]);
  if (DATA_IMAGE.test(text)) return <Picture url={text} />;
  if (structured) {
    return (
      <div>
        <p className="caption">Text that holds JSON</p>
        <JsonTree value={structured} />
      </div>
    );
  }
  if (text.length <= LONG_TEXT) return <pre>{text || <span className="faint">""</span>}</pre>;
  return (
    <div className="boxed tall">
      <Editor label="Result as text" text={text} plain />
    </div>
  );
}

export function asJson(text: string): JsonValue {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

export function Raw({ value }: { value: JsonValue }): ReactNode {
  return <Editor label="Raw JSON" text={useMemo(() => pretty(value), [value])} />;
}
