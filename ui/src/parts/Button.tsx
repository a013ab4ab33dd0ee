import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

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

type IconProps = ComponentProps<"button"> & { icon: LucideIcon; label: string };

export function IconButton({ icon: Icon, label, ...rest }: IconProps): ReactNode {
  return (
    <button type="button" className="button quiet square" aria-label={label} title={label} {...rest}>
      <Icon />
    </button>
  );
}

export const Spinner = (): ReactNode => <LoaderCircle className="spinner" />;
