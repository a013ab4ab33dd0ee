import { Search, X } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { IconButton } from "./Button";

type Props = Omit<ComponentProps<"input">, "onChange"> & {
  label: string;
  value: string;
  onChange: (value: string) => void;
};

export function SearchBox({ label, value, onChange, ...rest }: Props): ReactNode {
  return (
    <div className="search">
      <Search />
      <input
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        {...rest}
      />
      {value && <IconButton icon={X} label="Clear the search" onClick={() => onChange("")} />}
    </div>
  );
}
