import { differIn, type Session } from './session.js';

type Listener = (session: Session) => void;

/** Holds the session, and tells each part of the page when what it shows has changed. */
export class Store {
  private readonly watchers: { keys: readonly (keyof Session)[]; listener: Listener }[] = [];

  constructor(public session: Session) {}

  update(change: Partial<Session>): void {
    const before = this.session;
    this.session = { ...before, ...change };
    for (const { keys, listener } of this.watchers) if (differIn(before, this.session, keys)) listener(this.session);
  }

  onChange(keys: readonly (keyof Session)[], listener: Listener): void {
    this.watchers.push({ keys, listener });
  }

  /** As `onChange`, and once at the start. */
  show(keys: readonly (keyof Session)[], listener: Listener): void {
    this.onChange(keys, listener);
    listener(this.session);
  }
}
