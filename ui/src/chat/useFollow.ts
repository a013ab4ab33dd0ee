import { useCallback, useLayoutEffect, useRef, useState, type RefObject } from "react";

const NEAR_END = 8;
/** They scroll up, or press what has the focus. */
const LEAVING_KEYS = ["ArrowUp", "PageUp", "Home", "Tab", "Enter", " "];

type Follow = { ref: RefObject<HTMLDivElement | null>; isAway: boolean; resume: () => void };

/**
 * Keeps an element scrolled to the end of its one child, until the user scrolls up or clicks in it. It goes by input,
 * as the position also moves up when content shrinks.
 */
export function useFollow(enabled: boolean): Follow {
  const ref = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  const [isAway, setAway] = useState(false);

  const resume = useCallback(() => {
    isFollowing.current = true;
    ref.current!.scrollTop = ref.current!.scrollHeight;
    setAway(false);
  }, []);

  useLayoutEffect(() => {
    if (!enabled) return;
    const element = ref.current!;
    let top = 0;
    function look(mayResume: boolean): void {
      const isAtEnd = element.scrollHeight - element.scrollTop - element.clientHeight <= NEAR_END;
      isFollowing.current ||= mayResume && isAtEnd;
      setAway(!isFollowing.current && !isAtEnd);
      top = element.scrollTop;
    }
    const leave = (): void => void (isFollowing.current &&= element.scrollTop === 0);

    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", () => look(element.scrollTop > top), options);
    element.addEventListener("wheel", ({ deltaY }) => deltaY < 0 && leave(), options);
    element.addEventListener("keydown", ({ key }) => LEAVING_KEYS.includes(key) && leave(), options);
    element.addEventListener("pointerdown", leave, options);
    // By then, what the click unfolds is there.
    element.addEventListener("click", () => setTimeout(look, 0, true), options);
    const resizes = new ResizeObserver(() => (isFollowing.current ? resume() : look(false)));
    for (const resized of [element, element.firstElementChild!]) resizes.observe(resized);
    return () => (listening.abort(), resizes.disconnect());
  }, [enabled, resume]);

  return { ref, isAway, resume };
}
