export type { Client } from './client.js';
export { ReckonError } from './error.js';
export { Game, type Determinism } from './game.js';
export { join, type Admission, type JoinRequest } from './join.js';
export type { Impairment } from './impaired_link.js';
export type { ClientEvent, Declaration, Entity, Frame, Link, Options, Other, Setting, Status, Vec3 } from './types.js';
