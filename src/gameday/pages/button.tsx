import type { ComponentChildren } from 'preact';
import { useRef, useState } from 'preact/hooks';

/** The second click of a double click comes within this time. By then the button may stand for something else. */
const doubleClickMs = 600;

/** Returns a function that ignores calls while the action of an earlier one runs, and just after that one was made. */
export function useOnce(): [(action: () => unknown) => void, boolean] {
  const isLocked = useRef(false);
  const [isBusy, setBusy] = useState(false);
  const lock = (value: boolean) => {
    isLocked.current = value;
    setBusy(value);
  };
  const once = (action: () => unknown) => {
    if (isLocked.current) return;
    lock(true);
    void Promise.allSettled([action(), new Promise((resolve) => setTimeout(resolve, doubleClickMs))]).then(() =>
      lock(false),
    );
  };
  return [once, isBusy];
}

interface ButtonProps {
  onClick(): unknown;
  isMain?: boolean;
  disabled?: boolean;
  children: ComponentChildren;
}

/** A button whose action happens once, however often it is clicked. It keeps the keyboard's focus while it is busy. */
export function Button({ onClick, isMain, disabled, children }: ButtonProps) {
  const [once, isBusy] = useOnce();
  return (
    <button
      type="button"
      class={isMain ? 'main' : undefined}
      disabled={disabled}
      aria-disabled={isBusy || undefined}
      // The first click of two may have moved another button under the pointer.
      onClick={({ detail }) => detail < 2 && once(onClick)}
    >
      {children}
    </button>
  );
}
