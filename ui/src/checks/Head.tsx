import { useMutation } from "@tanstack/react-query";
import { AppWindow, FileJson, FolderOpen, Globe, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Source } from "../api/checks";
import { usePages } from "../api/queries";
import type { ProjectOutline } from "../api/types";
import { arriveAt } from "../page/actions";
import { Button } from "../parts/Button";
import { Menu, type MenuItem } from "../parts/Menu";
import { usePreferences } from "../state/preferences";
import { complain } from "../state/toasts";
import { serveAndOpen, useIsBusy } from "./jobs";
import { chooseProject, chooseSuite, closeSource, sourceName } from "./source";

export function Head({ source, outline }: { source: Source; outline?: ProjectOutline }): ReactNode {
  const { kind, path } = source;
  return (
    <header className="view-head">
      <div className="row">
        <h1 className="clip">{sourceName(source)}</h1>
        <span className="faint clip grow" title={path}>
          {path}
        </span>
        {kind === "project" && outline && (
          <OpenButton source={source} url={outline.url}>
            Open the app
          </OpenButton>
        )}
        <SourceMenu source={source} />
      </div>
      {kind === "suite" ? <SuiteUrl /> : outline && <p className="muted clip">{outline.url}</p>}
    </header>
  );
}

export function SourceMenu({ source, more = [] }: { source: Source | null; more?: MenuItem[] }): ReactNode {
  return (
    <Menu
      label="Open another, or close"
      items={[
        { label: "Open a project…", icon: FolderOpen, run: chooseProject },
        { label: "Open a suite…", icon: FileJson, run: chooseSuite },
        ...more,
        source !== null && { label: `Close the ${source.kind}`, icon: X, run: closeSource },
      ]}
    />
  );
}

type OpenProps = { source: Source; url: string; look?: "quiet"; children: ReactNode };

export function OpenButton({ source, url, look, children }: OpenProps): ReactNode {
  const open = useMutation({
    mutationFn: () => serveAndOpen(source, url).then((page) => page && arriveAt(page)),
    onError: complain,
  });
  const isBusy = useIsBusy();
  return (
    <Button icon={Globe} look={look} title={url} disabled={isBusy} busy={open.isPending} onClick={() => open.mutate()}>
      {children}
    </Button>
  );
}

/** It is never filled in from a tab that merely happens to be open: a case may change data. */
export function SuiteUrl(): ReactNode {
  const url = usePreferences((preferences) => preferences.suiteUrl);
  const urls = new Set(usePages().flatMap((page) => (page.toolCount > 0 ? [page.url] : [])));
  const choose = (suiteUrl: string): void => void usePreferences.setState({ suiteUrl });
  return (
    <div className="row suite-url">
      <input
        aria-label="URL to test"
        placeholder="A page, such as localhost:3000"
        spellCheck={false}
        value={url}
        onChange={(event) => choose(event.target.value)}
      />
      {urls.size > 0 && (
        <Menu
          label="Use the URL of an open page"
          icon={AppWindow}
          items={[...urls].map((url) => ({ label: url, run: () => choose(url) }))}
        />
      )}
    </div>
  );
}
