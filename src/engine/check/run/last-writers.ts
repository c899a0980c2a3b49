// Answers "which invocation last wrote this element, and on which line?" for some bytes of a dispatch's buffers.
import type { Storage } from '../../../job/buffer.js';
import type { Locator } from '../origins.js';
import type { Checker } from './checker.js';
import { describeParty, type Finding, type Party, type Spot } from './findings.js';

export interface WatchedByte {
  /** As it is given in the dispatch's options. */
  readonly storage: Storage;
  readonly offset: number;
}

/** The record of one traced dispatch. */
export class LastWriters {
  /** For each byte, once the dispatch has ended: a note at its last write, then the calls that led there, or nothing. */
  notes: Finding[][] = [];
  private addresses: number[] = [];
  readonly parties: (Party | undefined)[];

  constructor(private readonly bytes: readonly WatchedByte[]) {
    this.parties = bytes.map(() => undefined);
  }

  locate(addressOf: (storage: Storage) => number): void {
    this.addresses = this.bytes.map(({ storage, offset }) => addressOf(storage) + offset);
  }

  noteWrite(run: Checker, spot: Spot, invocation: number, address: number, bytes: number): void {
    const { addresses, parties } = this;
    for (let i = 0; i < addresses.length; i++) {
      if ((addresses[i] - address) >>> 0 >= bytes) continue;
      const agent = run.agent(invocation);
      parties[i] = { spot, agent, message: `last written here by ${agent.name}` };
    }
  }

  describe(locator: Locator): void {
    this.notes = this.parties.map((party) => (party ? describeParty(party, locator) : []));
  }
}
