// The browser's storage, which it may deny, and which may be full.
const PREFIX = 'spvkit-playground-';

export class Shelf {
  /** Merely naming `localStorage` throws where it is denied, so it is named at each use. */
  constructor(private readonly storage: () => Storage) {}

  private attempt<Value>(action: (storage: Storage) => Value): Value | undefined {
    try {
      return action(this.storage());
    } catch {
      return undefined;
    }
  }

  get(key: string): string | undefined {
    return this.attempt((storage) => storage.getItem(PREFIX + key)) ?? undefined;
  }

  /** Whether it was stored. If not, the old value stays. */
  set(key: string, value: string): boolean {
    const write = (storage: Storage): boolean => {
      storage.setItem(PREFIX + key, value);
      return true;
    };
    return this.attempt(write) ?? false;
  }

  remove(key: string): void {
    this.attempt((storage) => storage.removeItem(PREFIX + key));
  }

  keys(): string[] {
    const all = this.attempt((storage) => Array.from({ length: storage.length }, (_, i) => storage.key(i) ?? '')) ?? [];
    return all.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  }
}

export const ALL_TABS = new Shelf(() => localStorage);
export const THIS_TAB = new Shelf(() => sessionStorage);
