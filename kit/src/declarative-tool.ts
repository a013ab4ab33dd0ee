import { checkFieldDescription, checkNameAndDescription, fail, warn } from "./checks.js";

export interface DeclarativeToolSpec {
  name: string;
  description: string;
  /** Lets an agent submit the form. Without it, an agent fills the form and a person submits it. */
  autoSubmit?: boolean;
  /** A description for each field, by the `name` of its control. */
  fields?: Record<string, string>;
}

type ControlsByName = Map<string, Element[]>;

/** Makes a form a tool. If anything is wrong with the spec, it throws and leaves the form as it was. */
export function defineDeclarativeTool(form: HTMLFormElement, spec: DeclarativeToolSpec): void {
  const { name, description, autoSubmit = false, fields = {} } = spec;
  checkNameAndDescription(name, description);
  if (!form) fail(name, "form must be a <form> element");

  const controlsByName = findControls(form);
  const described = Object.entries(fields).map(([field, text]) => {
    const controls = controlsByName.get(field) ?? fail(name, `the form has no control named "${field}"`);
    checkFieldDescription(name, field, text);
    return { field, text, controls };
  });

  for (const { field, text, controls } of described) {
    for (const control of controls) control.setAttribute("toolparamdescription", text);
    if (controls.length === 1) continue;
    // Chrome takes a group's description from the fieldset around it, and ignores those on its members.
    const fieldset = findOwnFieldset(controls, controlsByName);
    if (fieldset) fieldset.setAttribute("toolparamdescription", text);
    else warn(name, `put the "${field}" controls in a <fieldset> of their own, or Chrome drops their description`);
  }
  form.toggleAttribute("toolautosubmit", autoSubmit);
  form.setAttribute("tooldescription", description);
  form.setAttribute("toolname", name);
}

function findControls(form: HTMLFormElement): ControlsByName {
  const controlsByName: ControlsByName = new Map();
  // Read through the prototype, because a control named "elements" would shadow the form's own property.
  const elements: HTMLFormControlsCollection = Reflect.get(Object.getPrototypeOf(form), "elements", form);
  for (const control of elements) {
    const name = control.getAttribute("name");
    if (name && !control.matches("button, fieldset, object, output")) {
      controlsByName.set(name, [...(controlsByName.get(name) ?? []), control]);
    }
  }
  return controlsByName;
}

/** The fieldset around a group, unless it is the fieldset of another group as well. */
function findOwnFieldset(group: Element[], controlsByName: ControlsByName): Element | undefined {
  const fieldset = findFieldsetAround(group);
  const others = [...controlsByName.values()].filter((controls) => controls !== group && controls.length > 1);
  return others.some((other) => findFieldsetAround(other) === fieldset) ? undefined : fieldset;
}

function findFieldsetAround(group: Element[]): Element | undefined {
  for (let parent = group[0]?.parentElement; parent && parent.localName !== "form"; parent = parent.parentElement) {
    if (parent.localName === "fieldset" && group.every((control) => parent.contains(control))) return parent;
  }
}
