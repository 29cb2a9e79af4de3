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

/** All that goes to a server passes through here: contents are sealed, and what they are filed under is labelled. */
export class Cipher {
  private readonly sealing: Buffer;
  private readonly labelling: Buffer;

  constructor(key: string) {
    const subkey = (use: string) => Buffer.from(hkdfSync('sha256', Buffer.from(key, 'base64'), '', use, KEY_BYTES));
    this.sealing = subkey('waymark seal');
    this.labelling = subkey('waymark label');
  }

  /** The same for the same words, and meaningless without the key. */
  label(...words: string[]): string {
    return createHmac('sha256', this.labelling)
      .update(JSON.stringify(words))
      .digest()
      .toString('base64url', 0, LABEL_BYTES);
  }

  /** It opens only for the same `place`, so a server cannot pass one record off as another. */
  seal(value: unknown, place: string): Buffer {
    const json = Buffer.from(JSON.stringify(value));
    const packed =
      json.length < DEFLATE_FROM_BYTES ? [Buffer.of(PLAIN), json] : [Buffer.of(DEFLATED), deflateRawSync(json)];
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.sealing, nonce).setAAD(Buffer.from(place));
    return Buffer.concat([nonce, cipher.update(Buffer.concat(packed)), cipher.final(), cipher.getAuthTag()]);
  }

  /** Undefined for what was sealed with another key or for another place, was altered, or is not of this shape. */
  open<T>(sealed: Buffer, place: string, schema: z.ZodType<T>): T | undefined {
    try {
      const decipher = createDecipheriv('aes-256-gcm', this.sealing, sealed.subarray(0, NONCE_BYTES), {
        authTagLength: TAG_BYTES,
      });
      decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG_BYTES));
      const packed = Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
      const json = packed[0] === DEFLATED ? inflateRawSync(packed.subarray(1)) : packed.subarray(1);
      return parseJson(json.toString(), schema);
    } catch {
      return undefined;
    }
  }
}
