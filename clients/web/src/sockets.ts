export interface Datagram {
  readonly server: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

const MAX_DATAGRAM_BYTES = 1200;
/** More than this unsent is stale, and the protocol repeats what matters. */
const MAX_UNSENT_BYTES = 8 * 1024;
const MAX_WAITING_TO_OPEN = 2;
const RETRY_MS = 250;
const OPEN_TIMEOUT_MS = 5000;
/** A server sends at least four times a second. TCP would take minutes to give up on a path that has gone. */
const DEAD_AFTER_MS = 3000;
/** A connected client sends more often than this. After a longer gap, it had said goodbye, or the page stalled. */
const UNUSED_AFTER_MS = 1500;

interface Line {
  readonly socket: WebSocket;
  readonly started: number;
  readonly waiting: Uint8Array<ArrayBuffer>[];
  heard: boolean;
  /** The first send since anything came. */
  unansweredSince?: number;
  lastSent: number;
}

export interface SocketEvents {
  /** Empty if it has none, and its datagrams are then lost. */
  urlOf(server: string): string;
  received(datagram: Datagram): void;
  /** A WebSocket could not be opened. The next datagram for that server tries again. */
  failed(reason: string): void;
}

/** Stands in for a UDP socket, with a WebSocket to each server that is sent to. */
export class Sockets {
  readonly #lines = new Map<string, Line>();

  constructor(private readonly events: SocketEvents) {}

  send({ server, bytes }: Datagram): void {
    const now = performance.now();
    let line = this.#lines.get(server);
    if (line && now - line.lastSent > UNUSED_AFTER_MS) line.unansweredSince = undefined;
    if (line && isSpent(line, now)) {
      this.#lines.delete(server);
      line.socket.close();
      line = undefined;
    }
    line ??= this.#open(server, now);
    if (!line) return;
    if (line.socket.readyState === WebSocket.CONNECTING) {
      if (line.waiting.push(bytes) > MAX_WAITING_TO_OPEN) line.waiting.shift();
    } else if (line.socket.readyState === WebSocket.OPEN) {
      line.unansweredSince ??= now;
      line.lastSent = now;
      if (line.socket.bufferedAmount < MAX_UNSENT_BYTES) line.socket.send(bytes);
    }
  }

  close(): void {
    for (const { socket } of this.#lines.values()) socket.close();
    this.#lines.clear();
  }

  #open(server: string, now: number): Line | undefined {
    for (const [other, line] of this.#lines) {
      if (line.socket.readyState === WebSocket.CLOSED && isSpent(line, now)) this.#lines.delete(other);
    }
    const url = this.events.urlOf(server);
    if (url === '') return undefined;
    let socket: WebSocket;
    try {
      socket = new WebSocket(url);
    } catch (error) {
      const insecure = error instanceof DOMException && error.name === 'SecurityError';
      this.events.failed(insecure ? `A secure page may not connect to ${url}.` : `Cannot open a WebSocket to ${url}.`);
      return undefined;
    }
    const line: Line = { socket, started: now, waiting: [], heard: false, lastSent: now };
    socket.binaryType = 'arraybuffer';
    socket.onerror = () => this.events.failed(`Cannot reach the zone server at ${url}.`);
    socket.onopen = () => {
      socket.onerror = null;
      for (const bytes of line.waiting.splice(0)) socket.send(bytes);
    };
    socket.onmessage = ({ data }: MessageEvent<unknown>) => {
      if (!(data instanceof ArrayBuffer) || data.byteLength > MAX_DATAGRAM_BYTES) return;
      line.heard = true;
      line.unansweredSince = undefined;
      this.events.received({ server, bytes: new Uint8Array(data) });
    };
    this.#lines.set(server, line);
    return line;
  }
}

// A server that has not answered yet keeps its socket: it ties a token to the first connection that shows it.
function isSpent({ socket, started, heard, unansweredSince }: Line, now: number): boolean {
  if (socket.readyState === WebSocket.CONNECTING) return now - started > OPEN_TIMEOUT_MS;
  if (socket.readyState === WebSocket.OPEN) return heard && now - (unansweredSince ?? now) > DEAD_AFTER_MS;
  return now - started > RETRY_MS;
}
