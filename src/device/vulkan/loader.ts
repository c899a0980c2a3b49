// Finds koffi and the Vulkan loader, and calls into them.
import { check } from '../../base/checks.js';
import { SpvkitError } from '../../base/error.js';
import { COMMANDS, type CommandName, type StructName } from './generated/api.js';
import { Struct, type Value } from './struct.js';
import { enumerantName, rowOf } from './tables.js';

type Native = (...args: unknown[]) => number | bigint | undefined;

/** The part that is used, declared here so that the build does not need an optional package. */
interface Koffi {
  load(path: string): { func(name: string, result: string, parameters: string[]): Native };
  proto(result: string, parameters: string[]): unknown;
  decode(address: bigint, type: unknown): Native;
  address(buffer: ArrayBufferLike): bigint;
  view(address: bigint, length: number): ArrayBuffer;
  sizeof(type: string): number;
}

/** The places to try, in order. macOS does not search those of the Vulkan SDK, Homebrew or MacPorts by itself. */
export function loaderPaths(platform: string = process.platform): string[] {
  const { SPVKIT_VULKAN_LOADER: chosen, VULKAN_SDK: sdk } = process.env;
  if (chosen) return [chosen];
  if (platform !== 'darwin') return [platform === 'win32' ? 'vulkan-1.dll' : 'libvulkan.so.1'];
  const prefixes = [...(sdk ? [sdk] : []), '/usr/local', '/opt/homebrew', '/opt/local'];
  return ['libvulkan.1.dylib', ...prefixes.map((prefix) => `${prefix}/lib/libvulkan.1.dylib`)];
}

const reasonOf = (failure: unknown): string => (failure as Error).message.split('\n')[0];

/** The name is a parameter so that bundlers leave the package alone. */
async function importOptional(name: string): Promise<Koffi> {
  try {
    return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).default;
  } catch (cause) {
    throw new SpvkitError(`a Vulkan device needs the package ${name}, which cannot be loaded: ${reasonOf(cause)}`, {
      cause,
    });
  }
}

export async function openLoader(paths: readonly string[]): Promise<Loader> {
  const koffi = await importOptional('koffi');
  check(koffi.sizeof('void *') === 8, 'a Vulkan device needs a 64-bit Node');
  let cause: unknown;
  for (const path of paths) {
    try {
      return new Loader(koffi, koffi.load(path).func('vkGetInstanceProcAddr', 'uint64', ['uint64', 'str']));
    } catch (failure) {
      cause ??= failure;
    }
  }
  const others = paths.length > 1 ? `, nor can ${paths.slice(1).join(', ')}` : '';
  throw new SpvkitError(
    `the Vulkan loader '${paths[0]}' cannot be loaded (${reasonOf(cause)})${others}; ` +
      'install it, or set SPVKIT_VULKAN_LOADER to its path',
    { cause },
  );
}

/** The native memory of one call. It holds every buffer whose address has been taken. */
class Frame {
  private readonly held: ArrayBufferLike[] = [];
  private readonly outputs: (() => void)[] = [];

  constructor(private readonly koffi: Koffi) {}

  encode(value: Value): number | bigint {
    if (value === null) return 0;
    if (typeof value === 'number' || typeof value === 'bigint') return value;
    if (typeof value === 'string') return this.encode(new TextEncoder().encode(`${value}\0`));
    if (value instanceof Struct) return this.structs([value]);
    if (ArrayBuffer.isView(value)) {
      if (value.byteLength === 0) return 0;
      this.held.push(value.buffer);
      return this.koffi.address(value.buffer) + BigInt(value.byteOffset);
    }
    if (value[0] instanceof Struct) return this.structs(value as Struct[]);
    return this.encode(BigUint64Array.from(value as string[], (text) => BigInt(this.encode(text))));
  }

  /** Gives the structs what the call wrote in them. */
  finish(): void {
    for (const copyBack of this.outputs) copyBack();
  }

  private structs(list: readonly Struct[]): number | bigint {
    const size = list[0].view.byteLength;
    const packed = new Uint8Array(new ArrayBuffer(size * list.length));
    for (const [i, { view, pointers }] of list.entries()) {
      for (const [offset, value] of pointers) view.setBigUint64(offset, BigInt(this.encode(value)), true);
      const own = new Uint8Array(view.buffer);
      packed.set(own, i * size);
      this.outputs.push(() => own.set(packed.subarray(i * size, (i + 1) * size)));
    }
    return this.encode(packed);
  }
}

export class Loader {
  /** Commands are looked up in it, once there is one. */
  instance = 0n;
  private readonly commands = new Map<CommandName, Native>();

  constructor(
    private readonly koffi: Koffi,
    private readonly lookUp: Native,
  ) {}

  /** A result that is an error throws. */
  call(name: CommandName, ...args: Value[]): number | bigint {
    const frame = new Frame(this.koffi);
    const result = this.command(name)(...args.map((value) => frame.encode(value))) ?? 0;
    frame.finish();
    if (result < 0) throw new SpvkitError(`${name} failed with ${enumerantName('VkResult', Number(result))}`);
    return result;
  }

  /** For a command whose last parameter receives a handle. */
  handle(name: CommandName, ...args: Value[]): bigint {
    const handle = new BigUint64Array(1);
    this.call(name, ...args, handle);
    return handle[0];
  }

  /** For a command whose last parameter receives a struct. */
  query(name: CommandName, type: StructName, ...args: Value[]): Struct {
    const struct = new Struct(type);
    this.call(name, ...args, struct);
    return struct;
  }

  /** For a command that ends with a count and an array. */
  list(name: CommandName, type: StructName, ...args: Value[]): Struct[] {
    const count = new Uint32Array(1);
    this.call(name, ...args, count, null);
    const structs = Array.from({ length: count[0] }, () => new Struct(type));
    this.call(name, ...args, count, structs);
    return structs.slice(0, count[0]);
  }

  bytesAt(address: bigint, length: number): Uint8Array {
    return new Uint8Array(this.koffi.view(address, length));
  }

  private command(name: CommandName): Native {
    if (!this.commands.has(name)) {
      const address = BigInt(this.lookUp(this.instance, name) ?? 0);
      check(address !== 0n, `the Vulkan loader lacks ${name}`);
      const [result, ...parameters] = rowOf(COMMANDS, name);
      this.commands.set(name, this.koffi.decode(address, this.koffi.proto(result, parameters)));
    }
    return this.commands.get(name) as Native;
  }
}
