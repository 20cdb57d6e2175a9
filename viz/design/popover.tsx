import type { ComponentChildren } from "preact";
import { useId, useRef, useState } from "preact/hooks";

interface PopoverProps {
  /** What the button shows. */
  button: ComponentChildren;
  class?: string;
  /** The button's name, where its content is no text. */
  label?: string;
  title?: string;
  onPointerEnter?(): void;
  onOpen?(): void;
  /** The content is drawn only while the panel is open. */
  children(close: () => void): ComponentChildren;
}

/** A button that opens a panel beside it. The browser closes it on Escape or a click elsewhere. */
export function Popover({
  button,
  class: className = "button",
  label,
  title,
  onPointerEnter,
  onOpen,
  children,
}: PopoverProps) {
  const id = useId();

  const panel = useRef<HTMLDivElement>(null);
  const [open, setOpen] = useState(false);

  return (
    <>
      <button
        type="button"
        class={className}
        aria-label={label}
        title={title}
        popovertarget={id}
        onPointerEnter={onPointerEnter}
      >
        {button}
      </button>
      <div
        ref={panel}
        id={id}
        class="popover"
        popover="auto"
        onBeforeToggle={({ newState }) => {
          setOpen(newState === "open");
          if (newState === "open") onOpen?.();
        }}
      >
        {open && children(() => panel.current?.hidePopover())}
      </div>
    </>
  );
}

interface MenuItemProps {
  children: ComponentChildren;
  hint?: string;
  current?: boolean;
  onClick(): void;
}

export function MenuItem({ children, hint, current, onClick }: MenuItemProps) {
  return (
    <button type="button" class="menu-item" aria-current={current} onClick={onClick}>
      {children}
      {hint && <small>{hint}</small>}
    </button>
  );
}
