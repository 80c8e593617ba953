// Panning and zooming. d3-zoom would take the bundle, which every saved output holds, past 100 KB.

const [NEAREST, FARTHEST] = [60, 0.7];
/** A press that moves farther than this many pixels is a drag, and not a click. */
const SLACK = 4;

export class Camera {
  /** The offset of the tree's centre from the canvas's, in CSS pixels. */
  x = 0;
  y = 0;
  scale = 1;
  #travelled = 0;

  constructor(
    readonly canvas: HTMLCanvasElement,
    readonly onMove: () => void,
  ) {
    canvas.addEventListener("pointerdown", (event) => {
      this.#travelled = 0;
      if (!event.button) canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!canvas.hasPointerCapture(event.pointerId)) return;
      this.#travelled += Math.hypot(event.movementX, event.movementY);
      if (this.dragged) this.pan(event.movementX, event.movementY);
    });
    canvas.addEventListener("wheel", (event) => {
      // A plain wheel scrolls the notebook. A pinch on a trackpad comes with Ctrl.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const turn = Math.max(-40, Math.min(40, event.deltaY));
      this.zoom(Math.exp(-turn / 100), { x: event.offsetX, y: event.offsetY });
    });
  }

  get dragged() {
    return this.#travelled > SLACK;
  }

  pan(right: number, down: number) {
    this.x += right;
    this.y += down;
    this.onMove();
  }

  /** Keeps the point `about` where it is, or else the middle of the canvas. */
  zoom(factor: number, about?: { x: number; y: number }) {
    const scale = Math.max(FARTHEST, Math.min(NEAREST, this.scale * factor));
    const x = about ? about.x - this.canvas.clientWidth / 2 : 0;
    const y = about ? about.y - this.canvas.clientHeight / 2 : 0;
    const growth = scale / this.scale - 1;
    this.scale = scale;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  fit() {
    this.scale = 1;
    this.pan(-this.x, -this.y);
  }
}
