/**
 * A view-model with each shared value, such as a system prompt, back in the cases that have it.
 * See probewidgets/views/shared.py. It changes `data` in place.
 */
export function withShared<Data>(data: Data): Data {
  const values = (data as { shared?: unknown[] } | null)?.shared;
  if (!values) return data;
  function fill(holder: Record<string, unknown>) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value !== "object" || value === null) continue;
      const place = (value as { $shared?: unknown }).$shared;
      if (typeof place === "number") holder[key] = values?.[place];
      else fill(value as Record<string, unknown>);
    }
  }
  fill(data as Record<string, unknown>);
  return data;
}
