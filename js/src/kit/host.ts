import { createContext, type RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** `busy`: a blocking call is running. `none`: a saved notebook or a report. */
export type Kernel = "ready" | "busy" | "none";

/** What a view can ask of its surroundings. */
export interface Host {
  kernel: Kernel;
  /** False in a report made without question and response texts. */
  texts: boolean;
  /** Calls an action in Python. Gives undefined after an error, which the frame shows. */
  act<Value = unknown>(action: string, args?: object): Promise<Value | undefined>;
  select(value: unknown): void;
}

export const HostContext = createContext<Host>({
  kernel: "none",
  texts: true,
  act: async () => undefined,
  select() {},
});

export function useHost(): Host {
  return useContext(HostContext);
}

const TYPING_PAUSE_MS = 200;

/**
 * The kernel's answer to a view's `cases` query, which gives cases that were left out for size.
 * It is undefined with no `args`, with no kernel, and until the answer is in. After an edit `data`
 * changes, and the query is made again.
 */
export function useFetched<Value>(args: object | false, data: unknown): Value | undefined {
  const { kernel, act } = useHost();
  const key = args && kernel === "ready" && JSON.stringify(args);
  const [answer, setAnswer] = useState<{ key: string; value?: Value }>();
  useEffect(() => {
    if (!key) return;
    const timer = setTimeout(
      async () => setAnswer({ key, value: await act<Value>("cases", args) }),
      TYPING_PAUSE_MS,
    );
    return () => clearTimeout(timer);
  }, [key, data]);
  return answer?.key === key ? answer.value : undefined;
}

/** A ref for an element, and that element's width as it changes. */
export function useWidth<Box extends HTMLElement = HTMLDivElement>(
  initial = 700,
): [RefObject<Box | null>, number] {
  const ref = useRef<Box>(null);
  const [width, setWidth] = useState(initial);
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return;
    // A detached or hidden output measures 0, and keeps its last width.
    const measure = () => box.clientWidth > 0 && setWidth(box.clientWidth);
    const observer = new ResizeObserver(measure);
    observer.observe(box);
    measure();
    return () => observer.disconnect();
  });
  return [ref, width];
}
