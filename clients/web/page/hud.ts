import { ARENA, playersOf, type ArenaClient, type ArenaFrame, type Command, type Point, type World } from './arena.js';
import { find, setText, Surface } from './dom.js';
import { bordersOf, zoneName } from './ground.js';
import { colourOf, COLOURS, disc, line } from './paint.js';

const SCORE_ROWS = 5;
const REFRESH_MS = 100;
const TOAST_MS = 5000;
const MAX_TOASTS = 3;

/** What lies over the arena: the status, scores, cooldowns, the small map and passing messages. */
export class Hud {
  readonly #root = find('#hud', HTMLElement);
  readonly #status = find('#status', HTMLElement);
  readonly #down = find('#down', HTMLElement);
  readonly #toasts = find('#toasts', HTMLElement);
  readonly #scores = find('#scores tbody', HTMLTableSectionElement);
  readonly #map = new Surface(find('#minimap', HTMLCanvasElement));
  /** What each cooldown was when it started. */
  readonly #fullCooldowns = new Map<Command, number>();
  #refreshed = 0;

  /** For when there is no frame to show. */
  showOnly(status: string): void {
    this.#root.hidden = true;
    setText(this.#status, status);
  }

  toast(text: string): void {
    const item = document.createElement('li');
    item.textContent = text;
    this.#toasts.append(item);
    if (this.#toasts.childElementCount > MAX_TOASTS) this.#toasts.firstElementChild?.remove();
    setTimeout(() => item.remove(), TOAST_MS);
  }

  draw(client: ArenaClient, frame: ArenaFrame, world: World, now: number): void {
    for (const command of ARENA.commands) {
      const left = client.getCooldownSeconds(command);
      const full = left === 0 ? 0 : Math.max(left, this.#fullCooldowns.get(command) ?? 0);
      this.#fullCooldowns.set(command, full);
      find(`#${command}`, HTMLElement).style.setProperty('--ready', `${Math.round(100 - (100 * left) / (full || 1))}%`);
    }
    if (now - this.#refreshed < REFRESH_MS) return;
    this.#refreshed = now;
    this.#root.hidden = false;
    this.#down.hidden = frame.self.fields.health > 0;
    const place = `Zone ${zoneName(world, frame.self.position)} · ${playersOf(frame).length - 1} in view`;
    setText(this.#status, frame.resuming ? 'Lost the server. Looking for the zone…' : place);
    this.#drawScores(client, frame);
    this.#drawMap(frame, world);
  }

  #drawScores(client: ArenaClient, frame: ArenaFrame): void {
    const ranked = playersOf(frame).sort((a, b) => b.fields.score - a.fields.score || a.id - b.id);
    const shown = ranked.slice(0, SCORE_ROWS);
    if (!shown.includes(frame.self)) shown[SCORE_ROWS - 1] = frame.self;
    while (this.#scores.rows.length > shown.length) this.#scores.deleteRow(-1);
    shown.forEach((player, index) => {
      const row = this.#scores.rows[index] ?? this.#scores.insertRow();
      row.classList.toggle('self', player === frame.self);
      setText(row.cells[0] ?? row.insertCell(), client.getName(player.id));
      setText(row.cells[1] ?? row.insertCell(), String(player.fields.score));
    });
  }

  #drawMap(frame: ArenaFrame, world: World): void {
    const { pen, width } = this.#map;
    const scale = width / Math.max(world.size.x, world.size.y);
    const place = ({ x, y }: Point) => ({
      x: (x - world.size.x / 2) * scale + width / 2,
      y: (y - world.size.y / 2) * scale + width / 2,
    });
    this.#map.clear();
    disc(pen, place(frame.self.position), world.viewRadius * scale, `${COLOURS.self}14`);
    const borders = bordersOf(world);
    for (const x of borders.x) line(pen, [place({ x, y: 0 }), place({ x, y: world.size.y })], 1, COLOURS.border);
    for (const y of borders.y) line(pen, [place({ x: 0, y }), place({ x: world.size.x, y })], 1, COLOURS.border);
    for (const { id, position } of playersOf(frame)) disc(pen, place(position), 1.5, colourOf(id));
    disc(pen, place(frame.self.position), 3.5, COLOURS.self);
  }
}
