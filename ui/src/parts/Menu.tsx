import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Ellipsis, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "./Button";

export type MenuItem = { label: string; icon?: LucideIcon; run: () => void };

type Props = { label: string; icon?: LucideIcon; items: (MenuItem | false)[] };

export function Menu({ label, icon = Ellipsis, items }: Props): ReactNode {
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger asChild>
        <IconButton icon={icon} label={label} />
      </Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="popover" align="end" sideOffset={4} collisionPadding={8}>
          {items
            .filter((item) => item !== false)
            .map(({ label, icon: Icon, run }) => (
              <Dropdown.Item key={label} className="option" onSelect={run}>
                {Icon && <Icon />}
                {label}
              </Dropdown.Item>
            ))}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
