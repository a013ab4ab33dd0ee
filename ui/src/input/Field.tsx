import { Plus, X } from "lucide-react";
import { memo, use, useId, type ReactNode } from "react";
import type { Variant } from "../api/types";
import { Button, IconButton } from "../parts/Button";
import { Menu } from "../parts/Menu";
import { Control } from "./Control";
import { focusInside, FormContext, RemarksContext } from "./form";
import { blank, boundsOf, itemPlace, variantsAt } from "./variants";
import { useVariant, type Slot } from "./useVariant";
import { childPointer, isMembers, member, type Members, type Value } from "./value";

export function RootField({ value }: { value: Members }): ReactNode {
  const { outline } = use(FormContext);
  const [variant, picker] = useVariant({ pointer: "", place: outline.root, value }, "input", true);
  return (
    <div className="fields">
      {picker}
      <Properties pointer="" variant={variant} value={value} />
    </div>
  );
}

type Props = Slot & {
  name: string;
  required?: boolean;
  /** It exists only because the user added it. */
  item?: boolean;
  inline?: boolean;
};

const Field = memo(function Field({ name, required, item = false, inline, ...slot }: Props): ReactNode {
  const { set } = use(FormContext);
  const { pointer, value } = slot;
  const [variant, picker] = useVariant(slot, name, item);
  const id = useId();
  const { description, details } = variant;
  const fallback = details.default;
  const isGroup = !variant.choices && (Array.isArray(value) || isMembers(value));

  const actions = (
    <>
      <Menu
        label={`Options for ${name}`}
        items={[
          value !== undefined && !item && { label: "Leave out", run: () => set(pointer) },
          fallback !== undefined && { label: "Use the default", run: () => set(pointer, fallback) },
          variant.type === "string" && { label: 'Send ""', run: () => set(pointer, "") },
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
        <span className="bounds clip grow">{[...(picker ? [] : [variant.type]), ...boundsOf(variant)].join(" · ")}</span>
        {isGroup && actions}
      </div>
      {!isGroup && (
        <div className="field-control">
          <Control id={id} pointer={pointer} variant={variant} value={value} item={item} />
          {actions}
        </div>
      )}
      {!item && description && <p className="field-help">{description}</p>}
      {value !== undefined && <Remarks pointer={pointer} />}
      {isGroup && (
        <div className="fields nested" role="group" aria-label={name}>
          {isMembers(value) && <Properties pointer={pointer} variant={variant} value={value} />}
          {Array.isArray(value) && <Items pointer={pointer} variant={variant} value={value} />}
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

type GroupProps<T> = { pointer: string; variant: Variant; value: T };

function Properties({ pointer, variant, value }: GroupProps<Members>): ReactNode {
  const { outline, set } = use(FormContext);
  const { properties: declared, otherProperties: others } = variant;
  const extra = Object.keys(value).filter((key) => !declared.some(({ name }) => name === key));
  const field = (name: string): Props => ({
    name,
    pointer: childPointer(pointer, name),
    place: others,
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
      {others !== null && (
        <input
          aria-label="Name of a new property"
          placeholder="Name a new property and press Enter"
          onKeyDown={({ key, currentTarget: input }) => {
            if (key !== "Enter" || !input.value || Object.hasOwn(value, input.value)) return;
            set(childPointer(pointer, input.value), blank(variantsAt(outline, others)[0], outline));
            input.value = "";
          }}
        />
      )}
      {others === null && declared.length + extra.length === 0 && <p className="muted">No parameters.</p>}
    </>
  );
}

function Items({ pointer, variant, value }: GroupProps<Value[]>): ReactNode {
  const { outline, set } = use(FormContext);
  function add(): void {
    const last = childPointer(pointer, value.length);
    set(last, blank(variantsAt(outline, itemPlace(variant, value.length))[0], outline));
    focusInside(last);
  }
  return (
    <>
      {value.map((item, at) => (
        <Field
          key={at}
          name={`${at}`}
          pointer={childPointer(pointer, at)}
          place={itemPlace(variant, at)}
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
