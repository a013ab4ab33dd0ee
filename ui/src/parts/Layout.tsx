import type { ReactNode } from "react";
import { Group, Panel, Separator, useDefaultLayout, type PanelProps } from "react-resizable-panels";

type SplitProps = {
  /** Names the divider, and the place where its position is remembered. */
  label: string;
  orientation?: "horizontal" | "vertical";
  sizes: [PanelProps, PanelProps];
  children: [ReactNode, ReactNode];
};

export function Split({ label, orientation, sizes, children }: SplitProps): ReactNode {
  const id = label.replaceAll(" ", "-");
  const { defaultLayout, onLayoutChanged } = useDefaultLayout({ id, onlySaveAfterUserInteractions: true });
  return (
    <Group orientation={orientation} defaultLayout={defaultLayout} onLayoutChanged={onLayoutChanged}>
      <Panel id={`${id}-first`} className="pane" {...sizes[0]}>
        {children[0]}
      </Panel>
      <Separator className="divider" aria-label={`Resize ${label}`} />
      <Panel id={`${id}-second`} className="pane" {...sizes[1]}>
        {children[1]}
      </Panel>
    </Group>
  );
}

export function InputAndResult({ children }: Pick<SplitProps, "children">): ReactNode {
  return (
    <div className="fill">
      <Split label="input and result" sizes={[{ minSize: 344 }, { minSize: 260 }]}>
        {children}
      </Split>
    </div>
  );
}

type SheetProps = { title: ReactNode; lead?: ReactNode; actions?: ReactNode; children: ReactNode };

/** A scrolling view with a heading. */
export function Sheet({ title, lead, actions, children }: SheetProps): ReactNode {
  return (
    <div className="scroll">
      <div className="sheet">
        <header>
          <div className="row">
            <h1 className="clip grow">{title}</h1>
            {actions}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </header>
        {children}
      </div>
    </div>
  );
}

export function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <h2 className="caption">{title}</h2>
      {children}
    </section>
  );
}
