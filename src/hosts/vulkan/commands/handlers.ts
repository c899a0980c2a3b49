// What serves a command.
import type { Commands } from '../generated/api.js';
import type { Client } from './client.js';
import type { CommandState } from './command-buffers.js';

/** A `VkResult` or another return value. Nothing means success. */
// biome-ignore lint/suspicious/noConfusingVoidType: most handlers return nothing
export type Result = number | bigint | void;

/** A command for a command buffer is handled when a queue comes to it, and any other at once. */
export type Handlers = {
  readonly [Name in keyof Commands]?: Name extends `vkCmd${string}`
    ? (args: Commands[Name], state: CommandState) => void | Promise<void>
    : (args: Commands[Name], client: Client) => Result | Promise<Result>;
};

/** For a command that has no work to do on the CPU. */
export function nothing(): void {}
