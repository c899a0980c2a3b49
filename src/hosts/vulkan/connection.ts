// Serves the calls of one process.
import type { Socket } from 'node:net';
import { SpvkitError } from '../../base/error.js';
import { Client, type Settings } from './commands/client.js';
import type { CommandBuffer, RecordedCommand } from './commands/command-buffers.js';
import type { Result } from './commands/handlers.js';
import { HANDLERS } from './commands/index.js';
import { type Fields, Vk } from './generated/api.js';
import type { Pages } from './library/index.js';
import { SharedMemory } from './shared-memory.js';
import { Call } from './wire/call.js';
import { Handles } from './wire/handles.js';
import { Inbox, PATH_BYTES } from './wire/messages.js';

type Handler = (args: Fields, context: unknown) => Result | Promise<Result>;

/** A path by which the user's other processes can open a file of ours, though it has no name. */
export const pathOfDescriptor = (descriptor: number): string => `/proc/${process.pid}/fd/${descriptor}`;

function perform(call: Call, client: Client): Result | Promise<Result> {
  const { name } = call.command;
  const handler = (HANDLERS as Record<string, Handler | undefined>)[name];
  if (!handler) throw new SpvkitError('the device lacks this command, since it has only compute and transfer queues');
  const args = call.readArguments();
  if (!name.startsWith('vkCmd')) return handler(args, client);
  return (args.commandBuffer as CommandBuffer).record({ name, args, handler } as RecordedCommand);
}

export function serve(socket: Pick<Socket, 'write'>, call: Call, client: Client): void {
  const { reply, command } = call;
  const answer = (result: Result): void => {
    if (reply.ticket !== 0) socket.write(reply.encode(result ?? Vk.SUCCESS));
  };
  const fail = (failure: unknown): void => {
    client.fail(command.name, failure as Error);
    answer(Vk.ERROR_DEVICE_LOST);
  };
  try {
    const result = perform(call, client);
    if (result instanceof Promise) result.then(answer, fail);
    else answer(result);
  } catch (failure) {
    fail(failure);
  }
}

/** Settles when the process has gone, and all that it had is freed. */
export async function serveConnection(socket: Socket, settings: Settings, pages: Pages): Promise<void> {
  const closed = new Promise((resolve) => socket.on('close', resolve));
  const hangUp = (failure: unknown): void => {
    settings.onError((failure as Error).message);
    socket.destroy();
  };
  // A process that ends in the middle of a call is the program's own affair.
  socket.on('error', () => {});
  try {
    const memory = new SharedMemory(pages);
    let client: Client | undefined;
    const inbox = new Inbox(
      (greeting) => {
        memory.mapping = greeting.memory;
        client = new Client(settings, new Handles(greeting), memory);
      },
      (message) => client && serve(socket, new Call(message, client.handles), client),
    );
    socket.on('data', (chunk) => {
      try {
        inbox.add(chunk);
      } catch (failure) {
        hangUp(failure);
      }
    });
    socket.write(pathOfDescriptor(memory.file).padEnd(PATH_BYTES, '\0'));
    await closed;
    client?.close();
    await memory.dispose();
  } catch (failure) {
    hangUp(failure);
  }
}
