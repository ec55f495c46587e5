export type { Client } from './client.js';
export { ReckonError } from './error.js';
export { Game, type Determinism } from './game.js';
export { join, type Admission, type JoinRequest } from './join.js';
export type {
  ClientEvent,
  ClientOptions,
  ClientStatus,
  Declaration,
  EndCode,
  Entity,
  Frame,
  Impairment,
  KindName,
  LinkStatistics,
  MessageName,
  Other,
  PartName,
  Rotation,
  Setting,
  Vec3,
} from './types.js';
