import { distance, type Point } from './arena.js';
import type { Surface } from './dom.js';

/** How much ground the canvas shows, as the side of a square of the same area. */
const VIEW_M = 46;
/** How much it shows beyond the world's edge: enough that the player is never under the scores or the map. */
const OUTSIDE_M = 9;
const FOLLOW_SECONDS = 0.25;

/** It trails the player, so that a correction moves the player and not the ground. World y is down the screen. */
export class Camera {
  centre: Point = { x: Infinity, y: Infinity };

  constructor(private readonly surface: Surface) {}

  /** Pixels a metre. */
  get scale(): number {
    return Math.sqrt(this.surface.width * this.surface.height) / VIEW_M;
  }

  follow(player: Point, worldSize: Point, seconds: number): void {
    const inside = (axis: keyof Point, pixels: number) => {
      const least = Math.min(pixels / 2 / this.scale - OUTSIDE_M, worldSize[axis] / 2);
      return Math.min(Math.max(player[axis], least), worldSize[axis] - least);
    };
    const target = { x: inside('x', this.surface.width), y: inside('y', this.surface.height) };
    const left = Math.exp(-seconds / FOLLOW_SECONDS);
    const { x, y } = this.centre;
    const near = distance(target, this.centre) < VIEW_M / 3;
    this.centre = near ? { x: target.x + (x - target.x) * left, y: target.y + (y - target.y) * left } : target;
  }

  toScreen({ x, y }: Point): Point {
    const { scale, centre, surface } = this;
    return { x: (x - centre.x) * scale + surface.width / 2, y: (y - centre.y) * scale + surface.height / 2 };
  }

  /** The corners of what is shown, in the world. */
  get shown(): { min: Point; max: Point } {
    const { scale, centre, surface } = this;
    const [x, y] = [surface.width / 2 / scale, surface.height / 2 / scale];
    return { min: { x: centre.x - x, y: centre.y - y }, max: { x: centre.x + x, y: centre.y + y } };
  }
}
