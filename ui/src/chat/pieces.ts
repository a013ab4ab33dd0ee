const SHORTEST = 500;
const LONGEST = 4000;

/** Cuts a text after line breaks, and a very long line after a space. Adding to the text changes only the last piece. */
export function pieces(text: string): string[] {
  const found = [];
  for (let start = 0; start < text.length; ) {
    const end = start + lengthOfFirst(text.slice(start, start + LONGEST));
    found.push(text.slice(start, end));
    start = end;
  }
  return found;
}

function lengthOfFirst(text: string): number {
  const line = text.indexOf("\n", SHORTEST) + 1;
  if (line || text.length < LONGEST) return line || text.length;
  const splitsPair = /[\ud800-\udbff]/.test(text.at(-1)!);
  return text.lastIndexOf(" ") + 1 || text.length - Number(splitsPair);
}
