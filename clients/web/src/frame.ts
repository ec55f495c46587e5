// Copies a frame and its events out of the core.
import type { Catalogue, Numbers } from './catalogue.js';
import { OK, type Core } from './core.js';
import { readEntity, readEvent, readState } from './structs.js';
import type { ClientEvent, Declaration, Entity, Frame } from './types.js';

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

/** Leaves out types of event that are newer than this package, and those of commands that were not declared. */
export function takeEvents<D extends Declaration>(core: Core, catalogue: Catalogue, handle: number): ClientEvent<D>[] {
  const events: ClientEvent<D>[] = [];
  const at = core.struct();
  while (core.check(core.api.reckon_next_event(handle, at, core.first))) {
    const { type, serial, command: id, argument, dataSize } = readEvent(core, at);
    const data = core.bytes(core.u32(core.first), dataSize).slice();
    const command = [...catalogue.commands].find(([, number]) => number === id)?.[0];
    const byType: (ClientEvent<D> | false)[] = [
      { type: 'message', data },
      command !== undefined && { type: 'commandConfirmed', serial, command, argument },
      command !== undefined && { type: 'commandTakenBack', serial, command, argument },
      { type: 'moved' },
      { type: 'recovered' },
      { type: 'notice', text: new TextDecoder().decode(data) },
    ];
    const event = byType[type];
    if (event) events.push(event);
  }
  return events;
}
