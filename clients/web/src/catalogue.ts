import { ERROR_NOT_FOUND, KIND_INPUT, KIND_SHARED, tooOldFor, type Core } from './core.js';
import { ReckonError } from './error.js';
import type { Declaration } from './types.js';

/** The core's number for each name. */
export type Numbers = ReadonlyMap<string, number>;

/** A declaration, looked up in the game. */
export interface Catalogue {
  readonly input: Numbers;
  readonly commands: Numbers;
  readonly shared: Numbers;
  readonly parts: Numbers;
  readonly messages: Numbers;
  readonly kinds: ReadonlyMap<number, { readonly name: string; readonly fields: Numbers }>;
}

export function lookUp(core: Core, declaration: Declaration): Catalogue {
  const { api, first } = core;
  const find = (what: string, name: string, call: (name: number) => number) => {
    if (core.check(call(core.putText(name)), ERROR_NOT_FOUND)) return core.u32(first);
    throw new ReckonError(`The game declares no ${what} "${name}".`);
  };
  const findAll = (what: string, names: readonly string[], call: (name: number) => number): Numbers =>
    new Map(names.map((name) => [name, find(what, name, call)]));
  const fields = (owner: string, kind: number, names: readonly string[]) =>
    findAll(`${owner} field`, names, (name) => api.reckon_find_field(kind, name, first));

  return {
    input: fields('input', KIND_INPUT, declaration.input),
    commands: findAll('command', declaration.commands, (name) => api.reckon_find_command(name, first)),
    shared: fields('shared', KIND_SHARED, declaration.shared ?? []),
    parts: findAll(
      'part',
      declaration.parts ?? [],
      (name) => api.reckon_find_part?.(name, first) ?? tooOldFor('parts'),
    ),
    messages: findAll(
      'message',
      declaration.messages ?? [],
      (name) => api.reckon_find_message?.(name, first) ?? tooOldFor('typed messages'),
    ),
    kinds: new Map(
      Object.entries(declaration.kinds).map(([name, names]) => {
        const kind = find('kind', name, (text) => api.reckon_find_kind(text, first));
        return [kind, { name, fields: fields(name, kind, names) }];
      }),
    ),
  };
}

export function numberOf(numbers: Numbers, name: string): number {
  const found = numbers.get(name);
  if (found === undefined) throw new ReckonError(`"${name}" is not in the declaration that the game was loaded with.`);
  return found;
}

/** Undefined if the declaration does not list it. */
export function nameOf(numbers: Numbers, number: number): string | undefined {
  for (const [name, each] of numbers) if (each === number) return name;
  return undefined;
}

/** Of the kind with this name, the input or the shared state. Empty if the declaration does not list it. */
export function fieldsOf(catalogue: Catalogue, owner: string): Numbers {
  for (const { name, fields } of catalogue.kinds.values()) if (name === owner) return fields;
  return owner === 'input' || owner === 'shared' ? catalogue[owner] : new Map();
}
