import type { Failure } from "./types";

export type Point = [x: number, y: number];

/** Whether a point is inside a polygon, by the even-odd rule. */
export function encloses(polygon: Point[], [x, y]: Point): boolean {
  let inside = false;
  polygon.forEach(([x1, y1], at) => {
    const [x2, y2] = polygon.at(at - 1) as Point;
    if (y1 > y !== y2 > y && x < x1 + ((y - y1) * (x2 - x1)) / (y2 - y1)) inside = !inside;
  });
  return inside;
}

/** The failures that have a place, in pixels of a box, and how many pixels one unit takes. */
export function fit(failures: Failure[], width: number, tallest: number) {
  const placed = failures.filter(({ x }) => x !== undefined) as Required<Failure>[];
  const range = (axis: "x" | "y"): Point =>
    placed.reduce<Point>(
      ([low, high], each) => [Math.min(low, each[axis] - 1), Math.max(high, each[axis] + 1)],
      [Infinity, -Infinity],
    );
  const [[left, right], [top, bottom]] = [range("x"), range("y")];
  const margin = 14;
  const scale = Math.min(9, (width - 2 * margin) / (right - left), tallest / (bottom - top));
  const points = placed.map((failure) => {
    const x = width / 2 + (failure.x - (left + right) / 2) * scale;
    return { failure, at: [x, margin + (failure.y - top) * scale] as Point };
  });
  return { points, scale, height: placed.length ? (bottom - top) * scale + 2 * margin : 0 };
}
