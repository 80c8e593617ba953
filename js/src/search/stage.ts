// Owns the canvas: easing nodes to their places, and finding them again.
import { Camera } from "./camera";
import { type Label, label } from "./labels";
import type { Node } from "./model";
import { CROWD, type Frame, INKS, type Inks, type Mark, paint, project, type Scene } from "./paint";

const NAME_ROOM = 118;
const EASING_MS = 90;
const REACH = 12;

export class Stage {
  #scene?: Scene;
  #marks: Mark[] = [];
  #labels: Label[] = [];
  #request = 0;
  #drawnAt = 0;
  readonly camera: Camera;

  /** `swatches` has a child in each of `INKS`, since a canvas cannot read CSS variables. */
  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly swatches: HTMLElement,
  ) {
    this.camera = new Camera(canvas, this.redraw);
  }

  show(scene: Scene) {
    this.#scene = scene;
    this.redraw();
  }

  redraw = () => {
    this.#request ||= requestAnimationFrame(this.#draw);
  };

  close() {
    cancelAnimationFrame(this.#request);
  }

  /** Zooms about the node in focus. With no factor, fits the whole tree. */
  zoomBy(factor?: number) {
    const mark = this.#marks.find(({ node }) => node === this.#scene?.focus);
    if (factor) this.camera.zoom(factor, mark);
    else this.camera.fit();
  }

  /** Pans to a node that is out of sight. */
  reveal(place: number) {
    const mark = this.#marks.find(({ node }) => node.place === place);
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!mark || (mark.x > 0 && mark.x < width && mark.y > 0 && mark.y < height)) return;
    this.camera.pan(width / 2 - mark.x, height / 2 - mark.y);
  }

  nodeAt(x: number, y: number): Node | undefined {
    let [found, nearest] = [undefined as Node | undefined, REACH ** 2];
    for (const mark of this.#marks) {
      const distance = (mark.x - x) ** 2 + (mark.y - y) ** 2;
      if (distance <= nearest) [found, nearest] = [mark.node, distance];
    }
    const over = (it: Label) => x >= it.left && x <= it.right && Math.abs(y - it.y) < 8;
    return this.#labels.find(over)?.node ?? found;
  }

  #draw = (now: number) => {
    this.#request = 0;
    const { canvas } = this;
    const [scene, pen] = [this.#scene, canvas.getContext("2d")];
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!scene || !pen || !width) return;
    const { x, y, scale } = this.camera;
    const names = scene.layout.sectors.length > 1 ? Math.min(NAME_ROOM, width / 5) : 10;
    const size = scale * Math.max(90, Math.min(width / 2 - names, height / 2 - 36));
    const frame = { x: x + width / 2, y: y + height / 2, size, width, height };
    const still =
      scene.layout.spots.length > CROWD || matchMedia("(prefers-reduced-motion)").matches;
    const pull = 1 - Math.exp(-Math.min(50, now - this.#drawnAt) / EASING_MS);
    if (this.#ease(scene, frame, still || !this.#marks.length ? 1 : pull)) this.redraw();
    this.#drawnAt = now;

    const [across, down] = [
      Math.round(width * devicePixelRatio),
      Math.round(height * devicePixelRatio),
    ];
    if (canvas.width !== across || canvas.height !== down)
      [canvas.width, canvas.height] = [across, down];
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    pen.clearRect(0, 0, width, height);
    const colours = [...this.swatches.children].map((swatch) => getComputedStyle(swatch).color);
    const inks = Object.fromEntries(INKS.map((name, index) => [name, colours[index]])) as Inks;
    paint(pen, scene, this.#marks, frame, inks);
    this.#labels = label(pen, scene.layout.sectors, frame, inks, scene.focus);
  };

  /** Moves each mark a part of its way. A new one sets out from its parent. True if any moves on. */
  #ease(scene: Scene, frame: Frame, pull: number): boolean {
    const before = new Map(pull < 1 ? this.#marks.map((mark) => [mark.node.place, mark]) : []);
    let moving = false;
    this.#marks = [];
    for (const spot of scene.layout.spots) {
      const { node } = spot;
      if (node.born >= scene.moment) continue;
      const parent = node.parent && before.get(node.parent.place);
      const from = before.get(node.place) ?? { ...spot, radius: (parent ?? spot).radius };
      const angle = from.angle + (spot.angle - from.angle) * pull;
      const radius = from.radius + (spot.radius - from.radius) * pull;
      moving ||= (Math.abs(spot.angle - angle) + Math.abs(spot.radius - radius)) * frame.size > 0.3;
      const [x, y] = project(frame, angle, radius);
      this.#marks.push({ node, angle, radius, x, y });
    }
    return moving;
  }
}
