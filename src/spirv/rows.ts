/** A generated table with one row a line, after its value. A row is found and parsed when it is first asked for. */
export class Table<Entry> {
  private readonly entries = new Map<number, Entry>();

  constructor(
    protected readonly rows: string,
    private readonly parse: (fields: string[]) => Entry,
  ) {}

  get(value: number): Entry | undefined {
    let entry = this.entries.get(value);
    if (entry) return entry;
    const start = this.rows.indexOf(`\n${value}|`) + 1;
    if (start === 0) return undefined;
    entry = this.parse(this.rows.slice(start, this.rows.indexOf('\n', start)).split('|'));
    this.entries.set(value, entry);
    return entry;
  }
}

/** For each value, its current name and then its aliases. */
export class NameTable extends Table<readonly string[]> {
  private byName: Map<string, number> | null = null;

  constructor(rows: string) {
    super(rows, ([, ...names]) => names);
  }

  /** The value of every name and alias. */
  get values(): ReadonlyMap<string, number> {
    if (this.byName) return this.byName;
    this.byName = new Map();
    for (const [, value, names] of this.rows.matchAll(/^(\d+)\|(.*)/gm)) {
      for (const name of names.split('|')) this.byName.set(name, Number(value));
    }
    return this.byName;
  }
}
