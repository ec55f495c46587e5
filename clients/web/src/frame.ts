// Copies a frame out of the core.
import type { Catalogue, Numbers } from './catalogue.js';
import { OK, type Core } from './core.js';
import { readEntity, readState } from './structs.js';
import type { Declaration, Entity, Frame } from './types.js';

function readFields(core: Core, fields: Numbers, read: (field: number) => number): Record<string, number> {
  const values: Record<string, number> = {};
  for (const [name, field] of fields) values[name] = read(field) === OK ? core.f64(core.first) : NaN;
  return values;
}

/** Undefined unless it is playing. */
export function readFrame<D extends Declaration>(
  core: Core,
  catalogue: Catalogue,
  handle: number,
): Frame<D> | undefined {
  const { api, first } = core;
  const at = core.struct();
  core.check(api.reckon_get_state(handle, at));
  const { status, ...state } = readState(core, at);
  if (status !== 'playing') return undefined;

  const entity = (read: (field: number) => number): Entity | undefined => {
    const drawn = readEntity(core, at);
    const kind = catalogue.kinds.get(drawn.kind);
    return kind && { ...drawn, kind: kind.name, fields: readFields(core, kind.fields, read) };
  };
  core.check(api.reckon_get_self(handle, at));
  const self = entity((field) => api.reckon_read_self(handle, field, first));
  const others: Entity[] = [];
  for (let index = 0; core.check(api.reckon_get_other(handle, index, at)); ++index) {
    const other = entity((field) => api.reckon_read_other(handle, index, field, first));
    if (other) others.push(other);
  }
  const shared = readFields(core, catalogue.shared, (field) => api.reckon_read_shared(handle, field, first));
  // The catalogue was made from D, so these are its kinds and fields.
  return { ...state, self, others, shared } as unknown as Frame<D>;
}
