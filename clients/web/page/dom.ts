export function find<T extends Element>(selector: string, type: new () => T, within: ParentNode = document): T {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/** Writing the same text again would still cost a layout. */
export function setText(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** A canvas that is drawn on in CSS pixels, and stays sharp at any size and density. */
export class Surface {
  readonly pen: CanvasRenderingContext2D;
  width = 1;
  height = 1;

  constructor(readonly canvas: HTMLCanvasElement) {
    const pen = canvas.getContext('2d');
    if (!pen) throw new Error('this browser cannot draw on a canvas');
    this.pen = pen;
    new ResizeObserver(() => {
      this.width = Math.max(canvas.clientWidth, 1);
      this.height = Math.max(canvas.clientHeight, 1);
    }).observe(canvas);
  }

  clear(): void {
    const [width, height] = [Math.round(this.width * devicePixelRatio), Math.round(this.height * devicePixelRatio)];
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.pen.clearRect(0, 0, this.width, this.height);
  }
}
