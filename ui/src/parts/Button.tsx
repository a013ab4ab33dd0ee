import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { firstClick } from "./clicks";

type Props = ComponentProps<"button"> & {
  icon?: LucideIcon;
  look?: "primary" | "danger" | "quiet" | "link";
  busy?: boolean;
};

export function Button({ icon: Icon, look, busy, disabled, children, ...rest }: Props): ReactNode {
  return (
    <button type="button" className={`button ${look ?? ""}`} disabled={disabled || busy} {...rest}>
      {busy ? <Spinner /> : Icon && <Icon />}
      {children}
    </button>
  );
}

type IconProps = Omit<ComponentProps<"button">, "onClick"> & { icon: LucideIcon; label: string; onClick?: () => void };

/** Many of these remove a row, so a double click counts once. */
export function IconButton({ icon: Icon, label, onClick, ...rest }: IconProps): ReactNode {
  return (
    <button
      type="button"
      className="button quiet square"
      aria-label={label}
      title={label}
      onClick={onClick && firstClick(onClick)}
      {...rest}
    >
      <Icon />
    </button>
  );
}

export const Spinner = (): ReactNode => <LoaderCircle className="spinner" />;
