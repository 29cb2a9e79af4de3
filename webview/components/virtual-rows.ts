import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const OVERSCAN_ROWS = 10;

/** Computes the visible rows of a long list, from `first` up to `end`. Scrolls to the top when `resetKey` changes. */
export function useVirtualRows(count: number, rowPx: number, resetKey: string) {
  const box = useRef<HTMLDivElement>(null);
  const [{ topPx, heightPx }, setViewport] = useState({ topPx: 0, heightPx: 0 });
  function measure() {
    if (box.current) setViewport({ topPx: box.current.scrollTop, heightPx: box.current.clientHeight });
  }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    measure();
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => box.current?.scrollTo(0, 0), [resetKey]);

  return {
    box,
    rowPx,
    measure,
    first: Math.max(0, Math.floor(topPx / rowPx) - OVERSCAN_ROWS),
    end: Math.ceil((topPx + heightPx) / rowPx) + OVERSCAN_ROWS,
    reveal(index: number): void {
      const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
      box.current?.scrollTo(0, Math.min(index * rowPx, Math.max(scrollTop, (index + 1) * rowPx - clientHeight)));
      measure();
    },
    /** The row that a key moves the cursor to. Undefined for a key that does not move it. */
    movedBy(key: string, cursor: number): number | undefined {
      const page = Math.max(1, Math.floor(heightPx / rowPx));
      const steps: Partial<Record<string, number>> = {
        ArrowDown: 1,
        ArrowUp: -1,
        PageDown: page,
        PageUp: -page,
        End: count,
        Home: -count,
      };
      const step = steps[key];
      return step === undefined ? undefined : Math.max(0, Math.min(count - 1, cursor + step));
    },
  };
}

export type VirtualRows = ReturnType<typeof useVirtualRows>;
