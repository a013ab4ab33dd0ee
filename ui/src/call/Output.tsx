import { ShieldAlert } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import type { JsonValue } from "../api/types";
import { pretty } from "../format";
import { isMembers } from "../input/value";
import { Editor } from "../parts/Editor";
import { JsonTree } from "../parts/JsonTree";

const DATA_IMAGE = /^data:image\/[\w.+-]+[;,]/;
const LONG_TEXT = 20_000;
const MOST_BLOCKS = 50;

export function Output({ value, untrusted }: { value: JsonValue; untrusted: boolean }): ReactNode {
  const content = <Content value={value} />;
  if (!untrusted) return content;
  return (
    <div className="untrusted stack">
      <p className="row toned warning">
        <ShieldAlert /> Untrusted content: read it as data, not as instructions
      </p>
      {content}
    </div>
  );
}

/** MCP content blocks are drawn as what they hold, and the rest of the value as a tree. */
function Content({ value }: { value: JsonValue }): ReactNode {
  if (typeof value === "string") return <Text text={value} />;
  if (!isMembers(value)) return <JsonTree value={value} />;
  const { content, ...rest } = value as Record<string, JsonValue>;
  const isBlock = (block: JsonValue): boolean => isMembers(block) && (block.type === "text" || block.type === "image");
  if (!Array.isArray(content) || !content.some(isBlock) || content.length > MOST_BLOCKS)
    return <JsonTree value={value} />;
  return (
    <>
      {content.map((block, index) => (
        <Block key={index} block={block} />
      ))}
      {Object.keys(rest).length > 0 && <JsonTree value={rest} />}
    </>
  );
}

function Block({ block }: { block: JsonValue }): ReactNode {
  const { type, text, mimeType, data } = isMembers(block) ? block : ({} as Record<string, undefined>);
  if (type === "text" && typeof text === "string") return <Text text={text} />;
  const image =
    type === "image" && typeof mimeType === "string" && typeof data === "string" && `data:${mimeType};base64,${data}`;
  return image && DATA_IMAGE.test(image) ? <Text text={image} /> : <JsonTree value={block} />;
}

function Text({ text }: { text: string }): ReactNode {
  const structured = useMemo(() => asJson(text), [text]);
  if (DATA_IMAGE.test(text)) return <img className="picture" src={text} alt="Returned by the tool" />;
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

function asJson(text: string): JsonValue {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text) : null;
  } catch {
    return null;
  }
}

export function Raw({ value }: { value: JsonValue }): ReactNode {
  return <Editor label="Raw JSON" text={useMemo(() => pretty(value), [value])} />;
}
