// The user's own texts, each under a key of its own.
//
// A draft is a session's JSON with the time added, under `draft` or a key that starts so. Nothing is ever evicted.
// Tabs need no lock: a tab writes over a draft only if it still holds the text that this tab last saw there, and takes
// a new key otherwise. What the storage refuses stays in memory, and in the list, until there is room.
import { isOwn } from './gallery.js';
import { haveSameText, parseSession, type Session } from './session.js';
import type { Shelf } from './storage.js';

export interface Draft {
  readonly key: string;
  readonly session: Session;
  /** As from `Date.now`, or 0 where it is not known. */
  readonly savedAt: number;
}

const DRAFT = 'draft';
/** Holds the key of the draft that is open, or else the session itself, such as an example. */
const LAST = 'last';

const newKey = (): string => `${DRAFT}-${crypto.getRandomValues(new Uint32Array(2)).join('-')}`;

function parseDraft(key: string, json = ''): Draft | undefined {
  try {
    const { source, savedAt } = JSON.parse(json);
    return { key, session: sessionOrSource(json, source), savedAt: Number(savedAt) || 0 };
  } catch {
    return undefined;
  }
}

/** A setting that is not known here must not hide the text. */
function sessionOrSource(json: string, source: unknown): Session {
  try {
    return parseSession(json);
  } catch {
    return parseSession(JSON.stringify({ source }));
  }
}

export class Drafts {
  /** Of the draft in the editor. */
  openKey: string | undefined;
  /** What the storage held under each key when this tab took it or last wrote it. */
  private readonly seen = new Map<string, Session>();
  private readonly refused = new Map<string, Draft>();

  constructor(
    private readonly allTabs: Shelf,
    private readonly thisTab: Shelf,
  ) {}

  /** Whether closing the page would lose text. */
  get hasUnsaved(): boolean {
    return this.refused.size > 0;
  }

  private stored(key: string): Draft | undefined {
    return parseDraft(key, this.allTabs.get(key));
  }

  /** The latest first. */
  list(): Draft[] {
    const keys = this.allTabs.keys().filter((key) => key.startsWith(DRAFT) && !this.refused.has(key));
    const stored = keys.flatMap((key) => this.stored(key) ?? []);
    return [...this.refused.values(), ...stored].sort((a, b) => b.savedAt - a.savedAt);
  }

  /** What this tab had before a reload, or else what any tab had last. */
  resume(): Session | undefined {
    const last = this.thisTab.get(LAST) ?? this.allTabs.get(LAST) ?? DRAFT;
    if (!last.startsWith(DRAFT)) return parseDraft(LAST, last)?.session;
    const draft = this.stored(last) ?? this.list()[0];
    if (!draft) return undefined;
    this.take(draft);
    this.thisTab.set(LAST, draft.key);
    return draft.session;
  }

  private take({ key, session }: Draft): void {
    this.openKey = key;
    if (!this.refused.has(key)) this.seen.set(key, session);
  }

  private isTakenOver(key: string): boolean {
    const [stored, seen] = [this.stored(key), this.seen.get(key)];
    return stored !== undefined && !(seen && haveSameText(stored.session, seen));
  }

  /** Returns the key that it has now. */
  private write(draft: Draft): string {
    const { session, savedAt } = draft;
    const key = this.isTakenOver(draft.key) ? newKey() : draft.key;
    this.refused.delete(draft.key);
    if (this.allTabs.set(key, JSON.stringify({ ...session, savedAt }))) this.seen.set(key, session);
    else this.refused.set(key, { key, session, savedAt });
    if (this.openKey === draft.key) this.openKey = key;
    return key;
  }

  /** Keeps the editor's session as the open draft. An untouched example, or no text at all, needs none. */
  save(session: Session): void {
    if (isOwn(session)) {
      const twin = this.openKey ? undefined : this.list().find((draft) => haveSameText(draft.session, session));
      if (twin) this.take(twin);
      this.openKey ??= newKey();
      this.write({ key: this.openKey, session, savedAt: Date.now() });
    } else if (this.openKey) {
      this.refused.delete(this.openKey);
      if (!this.isTakenOver(this.openKey)) this.allTabs.remove(this.openKey);
      this.openKey = undefined;
    }
    for (const shelf of [this.thisTab, this.allTabs]) shelf.set(LAST, this.openKey ?? JSON.stringify(session));
  }

  /** Leaves the session in the list. The next one that is saved is another draft. */
  close(session: Session): void {
    this.save(session);
    this.openKey = undefined;
  }

  /** For when another tab has changed the storage: it may have written over the open draft, or made room. */
  reconcile(session: Session): void {
    if (this.openKey && this.isTakenOver(this.openKey)) this.save(session);
    this.retry();
  }

  private retry(): void {
    for (const draft of [...this.refused.values()]) this.write(draft);
  }

  /** Returns what it removed, which another tab may have changed since it was listed. */
  remove(draft: Draft): Draft {
    const { key } = draft;
    const latest = this.refused.get(key) ?? this.stored(key) ?? draft;
    this.refused.delete(key);
    this.allTabs.remove(key);
    this.retry();
    return latest;
  }

  /** Undoes `remove`. */
  putBack(draft: Draft): Draft {
    return { ...draft, key: this.write(draft) };
  }
}
