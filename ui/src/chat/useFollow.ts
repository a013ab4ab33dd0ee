import { useLayoutEffect, useRef, useState, type RefObject } from "react";

const NEAR_END = 24;

type Follow = { ref: RefObject<HTMLDivElement | null>; away: boolean; onScroll: () => void; resume: () => void };

/** Keeps an element scrolled to its end as `content` changes, until the user scrolls up. */
export function useFollow(content: unknown, atFirst: boolean): Follow {
  const ref = useRef<HTMLDivElement>(null);
  const [away, setAway] = useState(!atFirst);
  const top = useRef(0);

  // The scroll event comes a frame late, so each change also looks whether the user has moved.
  function hasLeft(): boolean {
    const { scrollTop, scrollHeight, clientHeight } = ref.current!;
    const left = scrollHeight - scrollTop - clientHeight > NEAR_END && (away || scrollTop < top.current);
    top.current = scrollTop;
    return left;
  }

  useLayoutEffect(() => {
    if (away) return;
    const element = ref.current!;
    function follow(): void {
      const end = element.scrollHeight - element.clientHeight;
      if (element.scrollTop < Math.min(top.current, end) - 1) return;
      element.scrollTop = end;
      top.current = element.scrollTop;
    }
    follow();
    const resizes = new ResizeObserver(follow);
    resizes.observe(element);
    return () => resizes.disconnect();
  }, [content, away]);

  function resume(): void {
    top.current = 0;
    setAway(false);
  }
  return { ref, away, onScroll: () => setAway(hasLeft()), resume };
}
