import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { respondToAgentSubmit } from "webmcp-kit";
import { useChromium } from "./support/chromium.js";

const radios = (name) => `<input type=radio name=${name} value=a><input type=radio name=${name} value=b>`;
const descriptions = ({ inputSchema }) =>
  Object.fromEntries(Object.entries(inputSchema.properties).map(([name, { description }]) => [name, description]));

// Chromium 156 keeps the reason of a rejection to itself, so only a stand-in for the event can show it.
test("respondWith receives the very error that the handler threw", async (t) => {
  const event = { agentInvoked: true, preventDefault() {}, respondWith: t.mock.fn() };
  const error = new Error("No soup today");
  respondToAgentSubmit(event, () => {
    throw error;
  });
  await assert.rejects(event.respondWith.mock.calls[0].arguments[0], (reason) => reason === error);
});

describe("forms in Chromium", () => {
  const open = useChromium();

  async function openForm(t, html) {
    const host = await open(t);
    await host.page.evaluate((html) => (document.body.innerHTML = html), html);
    /** Resolves to the warnings. */
    const define = (members) =>
      host.page.evaluate(
        (spec) => {
          const warnings = [];
          console.warn = (warning) => warnings.push(warning);
          globalThis.library.defineDeclarativeTool(document.forms[0], spec);
          return warnings;
        },
        { name: "order", description: "Order a dish.", ...members },
      );
    return { ...host, define };
  }

  test("every kind of control reaches the agent with its description", async (t) => {
    const { define, waitForTool } = await openForm(
      t,
      `<form id=f>
        <input name=elements><textarea name='a"b'></textarea><select name=length><option>1</select>
        <fieldset>${radios("size")}</fieldset>
        <fieldset><fieldset><input type=checkbox name=extras value=a></fieldset><input type=checkbox name=extras value=b></fieldset>
      </form><input form=f name=outside>`,
    );
    const fields = { elements: "One.", 'a"b': "Two.", length: "Three.", size: "Four.", extras: "Five.", outside: "Six." };
    assert.deepEqual(await define({ fields }), []);
    const tool = await waitForTool("order");
    assert.equal(tool.description, "Order a dish.");
    assert.deepEqual(descriptions(tool), fields);
  });

  test("a group without a fieldset of its own is marked, with a warning", async (t) => {
    const { define, page } = await openForm(t, `<form>${radios("bare")}<fieldset>${radios("one")}${radios("two")}</fieldset></form>`);
    const warnings = await define({ fields: { bare: "Bare.", one: "One." } });
    assert.match(warnings.join("\n"), /"bare" controls in a <fieldset>.*\n.*"one" controls in a <fieldset>/);
    assert.equal(await page.locator("input[toolparamdescription]").count(), 4);
    assert.equal(await page.locator("fieldset[toolparamdescription]").count(), 0);
  });

  test("autosubmit follows the latest definition, and is off by default", async (t) => {
    const { define, page } = await openForm(t, "<form></form>");
    await define({ autoSubmit: true });
    assert.equal(await page.getAttribute("form", "toolautosubmit"), "");
    await define();
    assert.equal(await page.getAttribute("form", "toolautosubmit"), null);
  });

  test("a faulty spec throws, and leaves the form unchanged", async (t) => {
    const { define, page } = await openForm(t, "<form><input name=dish><input name=note id=memo><output name=sum></output></form>");
    const before = await page.content();
    await assert.rejects(define({ name: "two words" }), /name must be/);
    await assert.rejects(define({ description: "" }), /description must be/);
    await assert.rejects(define({ fields: { dish: "Dish.", note: "" } }), /field "note" must be a non-empty string/);
    for (const field of ["missing", "memo", "sum"]) {
      await assert.rejects(define({ fields: { dish: "Dish.", [field]: "Text." } }), new RegExp(`no control named "${field}"`));
    }
    assert.equal(await page.content(), before);
  });

  test("a missing form throws", async (t) => {
    const { define } = await openForm(t, "");
    await assert.rejects(define(), /"order": form must be a <form> element/);
  });

  test("long texts draw warnings", async (t) => {
    const { define } = await openForm(t, "<form><input name=dish></form>");
    const warnings = await define({ description: "d".repeat(501), fields: { dish: "d".repeat(151) } });
    assert.match(warnings.join("\n"), /description has 501.*\n.*field "dish" has 151/);
  });

  async function openAnsweringForm(t) {
    const host = await openForm(t, "<form><input name=dish><button>Order</button></form>");
    await host.define({ autoSubmit: true });
    await host.run(({ respondToAgentSubmit }) => {
      document.forms[0].addEventListener("submit", (event) => {
        let ran = false;
        const answered = respondToAgentSubmit(event, ({ currentTarget }) => {
          ran = true;
          if (currentTarget.dish.value === "soup") throw new Error("No soup today");
          return Promise.resolve({ ordered: currentTarget.dish.value });
        });
        globalThis.submit = { answered, ran, prevented: event.defaultPrevented };
        event.preventDefault();
      });
    });
    await host.waitForTool("order");
    return host;
  }

  test("an agent gets the handler's result", async (t) => {
    const { invoke, run } = await openAnsweringForm(t);
    assert.deepEqual(await invoke("order", { dish: "pie" }), { ordered: "pie" });
    assert.deepEqual(await run(() => globalThis.submit), { answered: true, ran: true, prevented: true });
  });

  test("an agent gets the handler's throw as an error", async (t) => {
    const { invoke, run } = await openAnsweringForm(t);
    await assert.rejects(invoke("order", { dish: "soup" }), /respondWith promise was rejected|No soup today/);
    assert.equal(await run(() => globalThis.submit.answered), true);
  });

  test("a person's submit is left alone", async (t) => {
    const { page, run } = await openAnsweringForm(t);
    await page.click("button");
    assert.deepEqual(await run(() => globalThis.submit), { answered: false, ran: false, prevented: false });
  });
});
