import { z } from "zod";

/** A sound spec, with the given members replaced. */
export const spec = (members) => ({
  name: "greet",
  description: "Greet someone.",
  inputSchema: z.object({ who: z.string(), times: z.int().min(1).default(1) }),
  execute: (input) => input,
  ...members,
});

/** The text of a refusal; nothing for any other result. */
export const refusalText = (result) => (result.isError === true ? result.content[0].text : undefined);
