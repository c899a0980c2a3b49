// A session as the fragment of a URL: `#v1.`, then its JSON, deflated with zlib's checksum, in base64url.
import { SpvkitError } from '../../../src/base/error.js';
import { parseSession, type Session } from './session.js';

const VERSION = 1;
/** Chromium takes no longer URL than 2 MiB. */
export const MOST_LINK_CHARACTERS = 2_000_000;
export const MOST_STATE_BYTES = 8_000_000;
/** Deflate grows data about a thousandfold at most, so a stream that is fed by these cannot run far past the limit. */
const FEED_BYTES = 1024;

const tooLarge = (): SpvkitError => new SpvkitError('it is too large for a link');

function toBase64Url(bytes: Uint8Array): string {
  const binary = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
  return btoa(binary).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

const fromBase64Url = (text: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(text.replaceAll('-', '+').replaceAll('_', '/')), (letter) => letter.charCodeAt(0));

async function inflate(bytes: Uint8Array<ArrayBuffer>): Promise<string> {
  let fed = 0;
  const pieces = new ReadableStream<BufferSource>({
    pull(stream): void {
      if (fed < bytes.length) stream.enqueue(bytes.subarray(fed, fed + FEED_BYTES));
      else stream.close();
      fed += FEED_BYTES;
    },
  });
  const reader = pieces.pipeThrough(new DecompressionStream('deflate')).getReader();
  const decoder = new TextDecoder();
  let [text, size] = ['', 0];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    size += piece.value.length;
    if (size > MOST_STATE_BYTES) {
      await reader.cancel();
      throw tooLarge();
    }
    text += decoder.decode(piece.value, { stream: true });
  }
  return text;
}

export async function fragmentOf(session: Session): Promise<string> {
  const json = new Blob([JSON.stringify(session)]);
  if (json.size > MOST_STATE_BYTES) throw tooLarge();
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream('deflate'))).arrayBuffer();
  const fragment = `#v${VERSION}.${toBase64Url(new Uint8Array(deflated))}`;
  if (fragment.length > MOST_LINK_CHARACTERS) throw tooLarge();
  return fragment;
}

/** Throws a `SpvkitError` that says what is wrong with the link. */
export async function sessionOf(fragment: string): Promise<Session> {
  if (fragment.length > MOST_LINK_CHARACTERS) throw tooLarge();
  const [start, version] = /^#v(\d{1,6})\./.exec(fragment) ?? [];
  if (start === undefined) throw new SpvkitError('it does not start as a link of the playground does');
  if (Number(version) !== VERSION)
    throw new SpvkitError(`it has format version ${version}, and this playground reads version ${VERSION}`);
  try {
    return parseSession(await inflate(fromBase64Url(fragment.slice(start.length))));
  } catch (failure) {
    throw failure instanceof SpvkitError ? failure : new SpvkitError('it is damaged or cut short');
  }
}
