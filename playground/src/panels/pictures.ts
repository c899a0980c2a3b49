// The files that the user has chosen for images. They stay in this tab, and a session has only their names.
import { check } from '../../../src/base/checks.js';
import { SpvkitError } from '../../../src/base/error.js';
import type { Pixels } from '../../../src/job/buffers/images/seen.js';
import { element } from '../dom.js';
import type { Session } from '../state/session.js';
import type { Pictures } from '../work/inputs.js';

/** As much as the canvases of phones hold. */
const MOST_PIXELS = 4096 * 4096;

/** Any format that the browser knows, at 8 bits, with its numbers as they are stored. */
async function decode(file: File): Promise<Pixels> {
  const bitmap = await createImageBitmap(file, { colorSpaceConversion: 'none' }).catch((cause) => {
    throw new SpvkitError('it is damaged, or no picture that this browser can read', { cause });
  });
  const { width, height } = bitmap;
  try {
    check(width * height <= MOST_PIXELS, `it is ${width} by ${height}, but the limit is the pixels of 4096 by 4096`);
    const context = element('canvas', { width, height }).getContext('2d') as CanvasRenderingContext2D;
    context.drawImage(bitmap, 0, 0);
    return { width, height, values: new Uint8Array(context.getImageData(0, 0, width, height).data.buffer) };
  } finally {
    bitmap.close();
  }
}

export class ChosenPictures {
  private readonly all = new Map<string, Pixels>();

  /** Gives the text for a field, with the settings of its `earlier` text apart from the size. */
  async add(file: File, earlier: string): Promise<string> {
    const plain = file.name.trim().replaceAll(':', '-');
    // Without an ending, it could be taken for a generator or a list.
    const name = /\.[a-z]\w*$/i.test(plain) ? plain : `${plain}.picture`;
    this.all.set(name, await decode(file));
    const settings = earlier.split(':').slice(1);
    return [name, ...settings.filter((setting) => !/^(size=|\d)/.test(setting))].join(':');
  }

  namedIn({ inputs }: Session): Pictures {
    const names = Object.values(inputs).map((text) => text.trim().split(':')[0]);
    return new Map([...this.all].filter(([name]) => names.includes(name)));
  }
}
