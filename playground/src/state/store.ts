import { differIn, parseSession, type Session } from './session.js';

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

const PREFIX = 'spvkit-playground-';

/** A browser may deny storage, or have no room. The page then only forgets. */
export function remember(key: string, value: string): void {
  try {
    localStorage.setItem(PREFIX + key, value);
  } catch {}
}

export function recall(key: string): string | null {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

export function savedDraft(): Session | undefined {
  try {
    return parseSession(recall('draft') ?? '');
  } catch {
    return undefined;
  }
}
