/** A mode's failures over the models. All rows share one scale. */
export function Trend({ counts, most }: { counts: number[]; most: number }) {
  const [width, height, pad] = [100, 26, 4];
  const spots = counts.map((failures, index) => ({
    x: pad + (index * (width - 2 * pad)) / (counts.length - 1),
    y: height - pad - ((height - 2 * pad) * failures) / most,
  }));
  const line = spots.map(({ x, y }) => `${x},${y}`).join(" ");
  return (
    <svg class="trend" width={width} height={height} role="img" aria-label={counts.join(", then ")}>
      <polygon points={`${pad},${height - pad} ${line} ${width - pad},${height - pad}`} />
      <polyline points={line} />
      {spots.map(({ x, y }) => (
        <circle key={x} cx={x} cy={y} r={2.5} />
      ))}
    </svg>
  );
}
