import { chacha20poly1305, xchacha20poly1305 } from '@noble/ciphers/chacha.js';

const KEY_BYTES = 32;
const TAG_BYTES = 16;
const EXTENDED_NONCE_BYTES = 24;

/** What wasm/platform.cpp imports. Every argument is an address in the module's memory, or a size. */
export function cipherImports(bytes: (address: number, size: number) => Uint8Array): WebAssembly.ModuleImports {
  const cipher = (associated: number, associatedSize: number, nonce: number, nonceSize: number, key: number) =>
    (nonceSize === EXTENDED_NONCE_BYTES ? xchacha20poly1305 : chacha20poly1305)(
      bytes(key, KEY_BYTES),
      bytes(nonce, nonceSize),
      bytes(associated, associatedSize),
    );
  type Secrets = Parameters<typeof cipher>;

  return {
    seal(sealed: number, plain: number, plainSize: number, ...secrets: Secrets) {
      bytes(sealed, plainSize + TAG_BYTES).set(cipher(...secrets).encrypt(bytes(plain, plainSize)));
    },
    open(plain: number, sealed: number, plainSize: number, ...secrets: Secrets) {
      try {
        bytes(plain, plainSize).set(cipher(...secrets).decrypt(bytes(sealed, plainSize + TAG_BYTES)));
        return 1;
      } catch {
        return 0;
      }
    },
  };
}
