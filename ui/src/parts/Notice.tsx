import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../api/service";
import type { Severity } from "../api/types";

export type Tone = Severity | "ok";

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info, ok: CircleCheck };

export function ToneIcon({ tone }: { tone: Tone }): ReactNode {
  const Icon = ICONS[tone];
  return <Icon className={`toned ${tone}`} role="img" aria-label={tone} />;
}

export function Notice({ tone, action, children }: { tone: Tone; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <ToneIcon tone={tone} />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error }: { error: unknown }): ReactNode {
  return error ? <Notice tone="error">{messageOf(error)}</Notice> : null;
}

export function Badge({ tone, title, children }: { tone?: Tone; title?: string; children: ReactNode }): ReactNode {
  return (
    <span className={`badge ${tone ?? ""}`} title={title}>
      {children}
    </span>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; actions?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, actions, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h3>{title}</h3>
      {children && <p>{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}
