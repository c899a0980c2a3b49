// The tables in which the parser and the checker look up what the families bring.

import type { TypeKind } from '../../semantics/types.js';
import type { StageRule, StorageRules, TypeRules } from './hooks.js';
import type { LayoutRule } from './layouts.js';
import type { Storage } from './qualifiers.js';
import type { Extension, Family, LazyNames, NameTable, Predeclared } from './records.js';
import { Meaning } from './records.js';

function merged(earlier: Predeclared | undefined, later: Predeclared): Predeclared {
  if (earlier?.meaning !== Meaning.Function || later.meaning !== Meaning.Function) return later;
  const gate = earlier.gate && later.gate && [...earlier.gate, ...later.gate];
  return { meaning: Meaning.Function, gate, builtins: [...earlier.builtins, ...later.builtins] };
}

/** Well above the number of predeclared names. */
const MOST_REMEMBERED = 20_000;

const isLazy = (names: NameTable | LazyNames): names is LazyNames => names.pattern instanceof RegExp;

/** Every predeclared name, extension and hook. */
export class Registry {
  readonly extensions = new Map<string, Extension>();
  readonly types: Partial<Record<TypeKind, TypeRules>> = {};
  readonly storages: Partial<Record<Storage, StorageRules>> = {};
  readonly stages: StageRule[] = [];
  private layoutRules: Map<string, LayoutRule> | null = null;
  private readonly eager = new Map<string, Predeclared>();
  private readonly lazy: LazyNames[] = [];
  private readonly tables = new Map<LazyNames, NameTable>();
  private readonly anyLazy: RegExp;
  /** Recent answers, with null for a word that means nothing. Variants of a shader ask for the same words. */
  private readonly found = new Map<string, Predeclared | null>();

  constructor(private readonly families: readonly Family[]) {
    for (const { names, extensions, types, storages, stages = [] } of families) {
      Object.assign(this.types, types);
      Object.assign(this.storages, storages);
      this.stages.push(...stages);
      if (isLazy(names)) this.lazy.push(names);
      else for (const name in names) this.eager.set(name, merged(this.eager.get(name), names[name]));
      for (const name in extensions) this.extensions.set(name, extensions[name]);
    }
    this.anyLazy = new RegExp(this.lazy.map(({ pattern }) => pattern.source).join('|'));
  }

  /** The answer does not depend on what has been looked up before. */
  find(name: string): Predeclared | undefined {
    let entry = this.found.get(name);
    if (entry === undefined) {
      entry = this.search(name) ?? null;
      if (this.found.size >= MOST_REMEMBERED) this.forgetMisses();
      this.found.set(name, entry);
    }
    return entry ?? undefined;
  }

  get layouts(): ReadonlyMap<string, LayoutRule> {
    this.layoutRules ??= new Map(this.families.flatMap(({ layouts }) => Object.entries(layouts?.() ?? {})));
    return this.layoutRules;
  }

  /** Everything, which takes making every lazy family. */
  get names(): Map<string, Predeclared> {
    const all = [...this.eager.keys(), ...this.lazy.flatMap((names) => Object.keys(this.tableOf(names)))];
    return new Map(all.map((name) => [name, this.find(name) as Predeclared]));
  }

  private search(name: string): Predeclared | undefined {
    let entry = this.eager.get(name);
    const canChange = !entry || entry.meaning === Meaning.Function || entry.meaning === Meaning.Reserved;
    if (!canChange || !this.anyLazy.test(name)) return entry;
    for (const names of this.lazy) {
      const table = names.pattern.test(name) ? this.tableOf(names) : null;
      if (table && Object.hasOwn(table, name)) entry = merged(entry, table[name]);
    }
    return entry;
  }

  private forgetMisses(): void {
    for (const [name, entry] of this.found) if (!entry) this.found.delete(name);
  }

  private tableOf(names: LazyNames): NameTable {
    const table = this.tables.get(names) ?? names.create();
    this.tables.set(names, table);
    return table;
  }
}
