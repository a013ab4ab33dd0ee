// What the probe uses of WebMCP, and of other APIs that TypeScript does not describe yet.

/** A value of the page's, about which nothing can be assumed. */
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Foreign = any;

interface Document {
  modelContext?: Foreign;
  featurePolicy?: { features(): string[]; allowsFeature(feature: string): boolean };
}

interface Navigator {
  modelContext?: Foreign;
}

interface SubmitEvent {
  agentInvoked?: boolean;
  respondWith(result: Promise<unknown>): void;
}

/** Which tools' calls must wait for the service's verdict. */
interface Gate {
  closed: boolean;
  /** The tools for which the opposite holds. */
  except: string[];
}

type Verdict =
  | { is: "run"; input?: object | null; fields?: string[] }
  | { is: "result"; output: unknown }
  | { is: "error"; message: string };

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;
