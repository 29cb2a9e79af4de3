import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, scrypt } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type * as z from 'zod';
import { parseJson } from '../../system/json';

const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const LABEL_BYTES = 18;
const SCRYPT = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 };
const DEFLATE_FROM_BYTES = 4096;
const [PLAIN, DEFLATED] = [0, 1];

/** Runs off the main thread. The key is base64. */
export function deriveKey(passphrase: string, salt: string): Promise<string> {
  return new Promise((resolve, reject) => {
    scrypt(passphrase.normalize('NFKC'), salt, KEY_BYTES, SCRYPT, (error, key) =>
      error ? reject(error) : resolve(key.toString('base64')),
    );
  });
}

/** Protects everything sent to a server: contents are encrypted, and names are replaced by keyed hashes. */
export class Cipher {
  private readonly encryptionKey: Buffer;
  private readonly labelKey: Buffer;

  constructor(key: string) {
    const subkey = (use: string) => Buffer.from(hkdfSync('sha256', Buffer.from(key, 'base64'), '', use, KEY_BYTES));
    this.encryptionKey = subkey('waymark seal');
    this.labelKey = subkey('waymark label');
  }

  /** A keyed hash: equal for equal words, and meaningless without the key. */
  label(...words: string[]): string {
    return createHmac('sha256', this.labelKey)
      .update(JSON.stringify(words))
      .digest()
      .toString('base64url', 0, LABEL_BYTES);
  }

  /** Encrypts a value. It decrypts only with the same `context`, so a server cannot swap one record for another. */
  encrypt(value: unknown, context: string): Buffer {
    const json = Buffer.from(JSON.stringify(value));
    const packed =
      json.length < DEFLATE_FROM_BYTES ? [Buffer.of(PLAIN), json] : [Buffer.of(DEFLATED), deflateRawSync(json)];
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.encryptionKey, nonce).setAAD(Buffer.from(context));
    return Buffer.concat([nonce, cipher.update(Buffer.concat(packed)), cipher.final(), cipher.getAuthTag()]);
  }

  /**
   * Returns undefined if the key or the context differs, the bytes were altered, or the value does not fit the schema.
   */
  decrypt<T>(sealed: Buffer, context: string, schema: z.ZodType<T>): T | undefined {
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.encryptionKey, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(context)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const packed = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      const json = packed[0] === DEFLATED ? inflateRawSync(packed.subarray(1)) : packed.subarray(1);
      return parseJson(json.toString(), schema);
    } catch {
      return undefined;
    }
  }
}
