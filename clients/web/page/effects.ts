import { BLAST_RADIUS_M, distance, playersOf, type ArenaFrame, type Point, type World } from './arena.js';
import type { Camera } from './camera.js';
import { COLOURS, disc, label, line, ring, type Pen } from './paint.js';

const TRAIL_MS = 450;
/** Further than this in one frame is a respawn. */
const TELEPORT_M = 6;

interface Effect {
  readonly started: number;
  readonly lastsMs: number;
  /** `progress` runs from 0 to 1. */
  draw(pen: Pen, camera: Camera, progress: number): void;
}

/** Shots, blasts, damage and trails, worked out from how one frame differs from the last. */
export class Effects {
  #effects: Effect[] = [];
  #previous: ArenaFrame | undefined;
  #trails = new Map<number, (Point & { readonly at: number })[]>();

  shot(from: Point, to: Point, now: number): void {
    this.#add(now, 160, (pen, camera) => {
      line(pen, [camera.toScreen(from), camera.toScreen(to)], 2, COLOURS.self);
      disc(pen, camera.toScreen(to), 4, COLOURS.text);
    });
  }

  observe(frame: ArenaFrame, world: World, now: number): void {
    const before = new Map(this.#previous && playersOf(this.#previous).map((player) => [player.id, player]));
    const trails = this.#trails;
    this.#trails = new Map();
    for (const { id, position, fields } of playersOf(frame)) {
      const damage = (before.get(id)?.fields.health ?? 0) - fields.health;
      if (damage > 0) this.#damage(position, damage, now);
      const jumped = distance(before.get(id)?.position ?? position, position) > TELEPORT_M;
      const kept = jumped ? [] : (trails.get(id) ?? []).filter(({ at }) => now - at < TRAIL_MS);
      this.#trails.set(id, [...kept, { ...position, at: now }]);
    }

    // A rocket that goes while well in view has exploded.
    const present = new Set(frame.others.map(({ id }) => id));
    for (const { kind, id, position } of this.#previous?.others ?? []) {
      const inView = distance(position, frame.self.position) < world.viewRadius * 0.9;
      if (kind === 'rocket' && id !== 0 && inView && !present.has(id)) this.#blast(position, now);
    }
    this.#previous = frame;
    this.#effects = this.#effects.filter(({ started, lastsMs }) => now - started < lastsMs);
  }

  trailOf(player: number): readonly Point[] {
    return this.#trails.get(player) ?? [];
  }

  draw(pen: Pen, camera: Camera, now: number): void {
    pen.save();
    pen.font = '700 13px system-ui, sans-serif';
    for (const effect of this.#effects) {
      const progress = (now - effect.started) / effect.lastsMs;
      pen.globalAlpha = 1 - progress * progress;
      effect.draw(pen, camera, progress);
    }
    pen.restore();
  }

  #add(started: number, lastsMs: number, draw: Effect['draw']): void {
    this.#effects.push({ started, lastsMs, draw });
  }

  #damage(at: Point, amount: number, now: number): void {
    this.#add(now, 600, (pen, camera, progress) => {
      label(pen, `−${amount}`, camera.toScreen({ x: at.x + 1.5, y: at.y - progress * 1.5 }), COLOURS.hurt);
    });
  }

  #blast(at: Point, now: number): void {
    this.#add(now, 400, (pen, camera, progress) => {
      const radius = BLAST_RADIUS_M * camera.scale * Math.sqrt(progress);
      disc(pen, camera.toScreen(at), radius, `${COLOURS.fire}30`);
      ring(pen, camera.toScreen(at), radius, 2, COLOURS.fire);
    });
  }
}
