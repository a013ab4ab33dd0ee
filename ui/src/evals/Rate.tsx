import type { ReactNode } from "react";

type Props = { passRate: number | null; interval: [number, number] | null };

/** Only all is 100, and only none is 0. */
const points = (rate: number): number =>
  Math.min(Math.max(Math.round(rate * 100), Math.ceil(rate)), rate < 1 ? 99 : 100);

export const percent = (rate: number | null): string => (rate === null ? "–" : `${points(rate)}%`);

/** A pass rate, and its interval as a bar from 0 to 100%. */
export function Rate({ passRate, interval }: Props): ReactNode {
  const [low, high] = interval ?? [0, 0];
  const range = interval && `${Math.round(low * 100)}–${Math.round(high * 100)}%`;
  return (
    <span className="rate" title={range ? `The true rate is likely within ${range} (95% interval)` : undefined}>
      <b>{percent(passRate)}</b>
      <span className="interval">
        {passRate !== null && (
          <>
            <i style={{ left: `${low * 100}%`, right: `${100 - high * 100}%` }} />
            <i style={{ left: `${passRate * 100}%` }} />
          </>
        )}
      </span>
      <span className="faint">{range}</span>
    </span>
  );
}
