import { lookUp, type Catalogue } from './catalogue.js';
import { Client } from './client.js';
import { Core } from './core.js';
import { ReckonError } from './error.js';
import type { Admission } from './join.js';
import type { Declaration } from './types.js';

async function download(url: string | URL): Promise<ArrayBuffer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}

/** A game's WebAssembly client, as `reckon_add_game` builds it. */
export class Game<D extends Declaration> {
  readonly name: string;
  readonly version: number;
  readonly #core: Core;
  readonly #catalogue: Catalogue;

  private constructor(core: Core, declaration: D) {
    core.check(core.api.reckon_get_game(core.first, core.second));
    this.name = core.text(core.first);
    this.version = core.u32(core.second);
    this.#core = core;
    this.#catalogue = lookUp(core, declaration);
  }

  /** From the URL of a .wasm file, or its bytes. Rejects with a ReckonError. */
  static async load<const D extends Declaration>(
    source: string | URL | BufferSource,
    declaration: D,
  ): Promise<Game<D>> {
    let core: Core;
    try {
      core = await Core.instantiate(
        typeof source === 'string' || source instanceof URL ? await download(source) : source,
      );
    } catch (cause) {
      throw new ReckonError(`Cannot load the game: ${cause instanceof Error ? cause.message : 'unknown error'}.`, {
        cause,
      });
    }
    return new Game(core, declaration);
  }

  /** Starts connecting. Throws a ReckonError if the token is not one. */
  connect(admission: Admission): Client<D> {
    return new Client(this.#core, this.#catalogue, admission);
  }
}
