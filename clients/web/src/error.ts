/** Its message is one line that a player can be shown. */
export class ReckonError extends Error {
  override name = 'ReckonError';
}
