/** The WebMCP specification's rule for names. */
export const TOOL_NAME = /^[A-Za-z0-9_.-]{1,128}$/;

// Chrome's advice. Longer text works, but takes up an agent's context.
const ADVISED_NAME = 30;
const ADVISED_DESCRIPTION = 500;
const ADVISED_FIELD_DESCRIPTION = 150;

export function fail(tool: unknown, problem: string): never {
  throw new TypeError(about(tool, problem));
}

export function warn(tool: string, problem: string): void {
  console.warn(about(tool, problem));
}

export function about(tool: unknown, problem: string): string {
  return `WebMCP tool${typeof tool === "string" ? ` "${tool}"` : ""}: ${problem}`;
}

export function checkNameAndDescription(name: string, description: string): void {
  checkText(name, "name", name, ADVISED_NAME);
  if (!TOOL_NAME.test(name)) fail(name, "name must be 1 to 128 characters from A-Z, a-z, 0-9, _, . and -");
  checkText(name, "description", description, ADVISED_DESCRIPTION);
}

export function checkFieldDescription(tool: string, field: string, description: string): void {
  checkText(tool, `description of field "${field}"`, description, ADVISED_FIELD_DESCRIPTION);
}

function checkText(tool: string, label: string, text: unknown, advised: number): void {
  if (typeof text !== "string" || !text.trim()) fail(tool, `${label} must be a non-empty string`);
  const { length } = [...text];
  if (length > advised) warn(tool, `${label} has ${length} characters; Chrome advises at most ${advised}`);
}
