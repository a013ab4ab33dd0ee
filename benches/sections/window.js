// Every other feature of the window, from a click or an edit until its effect is painted.
import { Inspector } from "../rig/inspector.js";
import { repeat } from "../rig/measure.js";
import { compareSizes } from "../rig/sizes.js";
import { Desktop, ROWS } from "../rig/window.js";

const RESULT = "[aria-label=Result]";
const FILTER = "[aria-label='Filter the log']";
const SEARCH = "[aria-label='Search tools']";

export async function window(browser, { rounds }) {
  const desktop = await Desktop.start();
  await compareSizes(async (size, note) => {
    const inspector = await Inspector.attachedTo(browser);
    await browser.show(size);
    const window = await desktop.open(inspector);
    await window.timeOpening(`button("catalog")`);
    const step = async (feature, action, effect) => note(feature, await window.time(action, effect));
    const field = (index) => `[data-pointer='/field${index}'] textarea`;
    const lastField = `find("${field(size.fields - 1)}")`;
    const ran = (id) => `sees("${RESULT} footer", "#${id}") && sees("${RESULT} .status", "ok")`;

    await repeat(rounds, async (round) => {
      const [first, second, replay] = [1, 2, 3].map((call) => 3 * round + call);
      await step("Choose a tool and see its form", `press("wide")`, `find("${field(0)}")`);
      await window.run(`press("Clear the input"); return when(() => !find("${field(0)}").value)`);
      await step("Fill it with an example", `press("Fill with an example")`, `find("${field(0)}").value`);
      await window.run(`find("${field(0)}").focus(); find("${field(0)}").select()`);
      note("A key in the form", await window.timeKey(field(0)));
      await step("Switch to the JSON editor", `press("JSON")`, `sees(".cm-content", "field0")`);
      await step("Show the schema", `press("Schema")`, `sees("[aria-label=Input]", "Any text.")`);
      await window.time(`press("Form")`, lastField);
      await step("Run with every field", `press("Run")`, ran(first));

      await window.time(`press("catalog")`, `sees("main h1", "catalog") && button("Run")`);
      await step("Run for a result", `press("Run")`, `${ran(second)} && sees("${RESULT}", "items")`);
      await step("Show it raw", `press("Raw")`, `sees("${RESULT} .cm-content", "Lamp")`);
      await window.time(`press("echo")`, `sees("main h1", "echo") && find("#call-${second}")`);
      await step("Open it from the log", `find("#call-${second}").click()`, `${ran(second)} && button("Replay")`);
      await step("Replay it", `press("Replay")`, ran(replay));

      await step("Filter the log", `fill("${FILTER}", "tool:wide")`, `!sees("${ROWS}", "catalog")`);
      await window.time(`fill("${FILTER}", "")`, `sees("${ROWS}", "catalog")`);
      await step("Search the tools", `fill("${SEARCH}", "catalog")`, `!sees("nav", "echo")`);
      await window.time(`fill("${SEARCH}", "")`, `sees("nav", "echo")`);
      await step("Show the findings", `press("Findings")`, `find("main .entry") || sees("main", "No findings")`);
      await step("Show the figures", `press("Figures")`, `sees("main tbody", "catalog")`);
      await window.time(`press("Inspect")`, `!find("main tbody")`);
      await step("Open the palette", `press("Commands")`, `find(".palette .option")`);
      await window.time(`find("dialog").dispatchEvent(new Event("cancel"))`, `!find(".palette")`);
    });
  });
}
