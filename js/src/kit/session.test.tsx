import { render } from "preact";
import { expect, test, vi } from "vitest";
import { Frame } from "./frame";
import { type Model, Session } from "./session";

async function connected(kernel: string) {
  const sent: { type: string; id: string }[] = [];
  let hear = (_message: never) => {};
  const model: Model = {
    get: () => undefined,
    send: (message) => void sent.push(message as never),
    on(event, listener) {
      if (event === "msg:custom") hear = listener;
    },
  };
  const session = new Session();
  session.connect(model);
  hear({ type: "state", version: 0, kernel, saved: null } as never);
  await vi.waitUntil(() => session.kernel !== "none");
  const acts = () => sent.filter(({ type }) => type === "act");
  const answer = () => hear({ type: "reply", id: acts().at(-1)?.id, value: 1 } as never);
  return { session, model, acts, answer };
}

test("a repeated action is sent once until it is answered, and then again", async () => {
  const { session, acts, answer } = await connected("ready");
  const both = [session.act("rename", { name: "a" }), session.act("rename", { name: "a" })];
  expect(acts()).toHaveLength(1);
  answer();
  expect(await Promise.all(both)).toEqual([1, 1]);
  session.act("rename", { name: "a" });
  expect(acts()).toHaveLength(2);
  answer();
});

test("a kernel that is too old for clicks during await is named as the reason", async () => {
  const { session } = await connected("awaiting");
  vi.stubGlobal("reportError", console.error);
  const root = document.createElement("div");
  const packet = { title: "Search", texts: true, data: null };
  render(<Frame View={() => null} session={session} packet={packet} />, root);
  expect(session.kernel).toBe("busy");
  expect(root.textContent).toContain("needs ipykernel 7.4 or later");
});

test("an edit that cannot be sent is reported as lost, and the view turns read-only", async () => {
  const { session, model } = await connected("ready");
  model.send = () => {
    throw new Error("Cannot send");
  };
  expect(await session.act("rename", { name: "a" })).toBeUndefined();
  expect(session.kernel).toBe("none");
  expect(session.error).toContain("may be lost");
});
