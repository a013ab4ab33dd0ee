import { Plus, X } from "lucide-react";
import { memo, use, useId, type ReactNode } from "react";
import { Button, IconButton } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { Control } from "./Control";
import { focusInside, FormContext, RemarksContext } from "./form";
import { blank, boundsOf, itemSchema, propertiesOf, shapesOf, text, type Shape } from "./shape";
import { useShape, type Place } from "./useShape";
import { childPointer, isMembers, member, type Members, type Value } from "./value";

export function RootField({ value }: { value: Members }): ReactNode {
  const { root } = use(FormContext);
  const [shape, picker] = useShape({ pointer: "", schema: root, value }, "input", true);
  return (
    <div className="fields">
      {picker}
      <Properties pointer="" shape={shape} value={value} />
    </div>
  );
}

type Props = Place & {
  name: string;
  required?: boolean;
  /** It exists only because the user added it. */
  item?: boolean;
  inline?: boolean;
};

const Field = memo(function Field({ name, required, item = false, inline, ...place }: Props): ReactNode {
  const { set } = use(FormContext);
  const { pointer, value } = place;
  const [shape, picker] = useShape(place, name, item);
  const id = useId();
  const { description, default: fallback } = shape.schema;
  const isGroup = !shape.choices && (Array.isArray(value) || isMembers(value));

  const actions = (
    <>
      <Menu
        label={`Options for ${name}`}
        items={[
          value !== undefined && !item && { label: "Leave out", run: () => set(pointer) },
          fallback !== undefined && { label: "Use the default", run: () => set(pointer, fallback) },
          shape.type === "string" && { label: 'Send ""', run: () => set(pointer, "") },
          { label: "Send null", run: () => set(pointer, null) },
        ]}
      />
      {(item || isGroup) && <IconButton icon={X} label={`Remove ${name}`} onClick={() => set(pointer)} />}
    </>
  );

  return (
    <div className={`field ${inline && !isGroup && !picker ? "inline" : ""}`} data-pointer={pointer}>
      <div className="field-head">
        <label htmlFor={id}>{name}</label>
        {required && <span className="required">required</span>}
        {picker}
        <span className="bounds clip grow">{[...(picker ? [] : [shape.type]), ...boundsOf(shape)].join(" · ")}</span>
        {isGroup && actions}
      </div>
      {!isGroup && (
        <div className="field-control">
          <Control id={id} pointer={pointer} shape={shape} value={value} item={item} />
          {actions}
        </div>
      )}
      {!item && text(description) && <p className="field-help">{text(description)}</p>}
      {value !== undefined && <Remarks pointer={pointer} />}
      {isGroup && (
        <div className="fields nested" role="group" aria-label={name}>
          {isMembers(value) && <Properties pointer={pointer} shape={shape} value={value} />}
          {Array.isArray(value) && <Items pointer={pointer} shape={shape} value={value} />}
        </div>
      )}
    </div>
  );
});

function Remarks({ pointer }: { pointer: string }): ReactNode {
  const remarks = use(RemarksContext).filter(({ path }) => path === pointer);
  return remarks.map(({ tone, message }, index) => (
    <p key={index} className={`field-help toned ${tone}`} role="status">
      {message}
    </p>
  ));
}

type GroupProps<T> = { pointer: string; shape: Shape; value: T };

function Properties({ pointer, shape, value }: GroupProps<Members>): ReactNode {
  const { root, set } = use(FormContext);
  const { additionalProperties: others, properties } = shape.schema;
  const declared = propertiesOf(shape);
  const extra = Object.keys(value).filter((key) => !declared.some(({ name }) => name === key));
  const field = (name: string): Props => ({
    name,
    pointer: childPointer(pointer, name),
    schema: others,
    value: member(value, name),
  });
  return (
    <>
      {declared.map((property) => (
        <Field key={property.name} {...field(property.name)} {...property} />
      ))}
      {extra.map((name) => (
        <Field key={name} {...field(name)} item />
      ))}
      {(others ?? !properties) && (
        <input
          aria-label="Name of a new property"
          placeholder="Name a new property and press Enter"
          onKeyDown={({ key, currentTarget: input }) => {
            if (key !== "Enter" || !input.value || Object.hasOwn(value, input.value)) return;
            set(childPointer(pointer, input.value), blank(shapesOf(others, root)[0], root));
            input.value = "";
          }}
        />
      )}
      {properties && !others && declared.length + extra.length === 0 && <p className="muted">No parameters.</p>}
    </>
  );
}

function Items({ pointer, shape, value }: GroupProps<Value[]>): ReactNode {
  const { root, set } = use(FormContext);
  function add(): void {
    const last = childPointer(pointer, value.length);
    set(last, blank(shapesOf(itemSchema(shape, value.length), root)[0], root));
    focusInside(last);
  }
  return (
    <>
      {value.map((item, at) => (
        <Field
          key={at}
          name={`${at}`}
          pointer={childPointer(pointer, at)}
          schema={itemSchema(shape, at)}
          value={item}
          item
          inline
        />
      ))}
      <Button icon={Plus} look="link" onClick={add}>
        Add item
      </Button>
    </>
  );
}
