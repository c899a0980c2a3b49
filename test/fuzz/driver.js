// Random calls to the Vulkan driver, as the messages of its library. Most follow their command's layout and name live
// objects, so that they get past the decoder, and some are then damaged. Each must be served, or refused in words.
import { openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { nextTurn } from '../../src/base/next-turn.ts';
import { Client } from '../../src/hosts/vulkan/commands/client.ts';
import { HANDLERS } from '../../src/hosts/vulkan/commands/index.ts';
import { serve } from '../../src/hosts/vulkan/connection.ts';
import { ENGINE } from '../../src/hosts/vulkan/description/index.ts';
import { SharedMemory } from '../../src/hosts/vulkan/shared-memory.ts';
import { Call } from '../../src/hosts/vulkan/wire/call.ts';
import { Handles } from '../../src/hosts/vulkan/wire/handles.ts';
import {
  bytesOfType,
  COMMAND_LAYOUTS,
  SCALARS,
  STRUCTS_BY_NAME,
  writeSize,
} from '../../src/hosts/vulkan/wire/layouts.ts';
import { BLOCK_HEADER_BYTES, CALL_HEADER_BYTES, Inbox } from '../../src/hosts/vulkan/wire/messages.ts';
import { compile, SpvkitError } from '../../src/index.ts';
import { Random } from '../support/random-expressions.js';
import { mutateArray } from './mutations.js';
import { orRefusal } from './refusals.js';

const KERNEL = `#version 460
layout(binding = 0) buffer Data { uint values[]; };
layout(constant_id = 0) const uint STEP = 1;
void main() { values[0] += STEP; }`;

const SET_UP = `CreateInstance EnumeratePhysicalDevices CreateDevice GetDeviceQueue AllocateMemory CreateBuffer
  BindBufferMemory CreateImage BindImageMemory CreateShaderModule CreateDescriptorSetLayout CreatePipelineLayout
  CreateComputePipelines CreateDescriptorPool AllocateDescriptorSets UpdateDescriptorSets CreateQueryPool CreateEvent
  CreateFence CreateSemaphore CreateSampler CreateImageView
  CreateCommandPool AllocateCommandBuffers BeginCommandBuffer CmdBindPipeline CmdBindDescriptorSets`;
const CALLS = 40;
const NUMBERS = [0, 0, 0, 0, 1, 1, 1, 2, 3, 4, 7, 16, 37, 64, 4096];
const ODD_NUMBERS = [2 ** 16, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, 2 ** 53, 2 ** 64 - 1];
const CHAINED = [...STRUCTS_BY_NAME.values()].filter(({ sType }) => sType !== undefined);

/** What a call that sets things up gives, where that is not 0. */
const SOUND_VALUES = [
  [/^(allocationSize|size|range)$/, 4096],
  [/^(width|height)$/, 4],
  [/Count[XYZ]?$|^(depth|mipLevels|arrayLayers|samples|maxSets)$/, 1],
  [/^format$/, 37],
  [/^(descriptorType|type)$/, 7],
  [/^queryType$/, 2],
];

class MessageWriter {
  bytes = Buffer.alloc(1 << 16);
  end = 0;

  constructor(random, objects, spirv, isSound) {
    Object.assign(this, { random, objects, spirv, isSound });
  }

  numberFor(name) {
    const { random, isSound } = this;
    if (isSound) return SOUND_VALUES.find(([pattern]) => pattern.test(name))?.[1] ?? 0;
    // A dispatch is as long as it is asked to be.
    if (/^groupCount/.test(name)) return random.below(3);
    return random.pick(random.below(12) === 0 ? ODD_NUMBERS : NUMBERS);
  }

  value(name, type, at, depth) {
    const [scalar, layout] = [SCALARS[type], STRUCTS_BY_NAME.get(type)];
    if (layout) return this.struct(layout, at, depth);
    if (!scalar) {
      const { entry } = this.random.pick(this.objects.filter((own) => own.entry.type === type)) ?? {};
      return writeSize(this.bytes, at, entry?.handle ?? 0);
    }
    const wide = Buffer.alloc(8);
    const number = this.numberFor(name);
    wide.writeBigUint64LE(number === 2 ** 64 ? 2n ** 64n - 1n : BigInt(number));
    wide.copy(this.bytes, at, 0, scalar.bytes);
  }

  /** Gives where its elements go. */
  block(pointerAt, count, bytes) {
    const place = this.end;
    writeSize(this.bytes, pointerAt, place);
    writeSize(this.bytes, place, 2 ** 40 + place);
    writeSize(this.bytes, place + 8, count);
    this.end += BLOCK_HEADER_BYTES + 8 * Math.ceil(bytes / 8);
    return place + BLOCK_HEADER_BYTES;
  }

  pointer({ name, type, form, presence }, at, depth) {
    const { random, isSound } = this;
    const isIdle = /Dynamic|Immutable|Semaphores|Features|Specialization/.test(name) || form === 'texts';
    if (isSound ? isIdle || form === 'chain' : depth > 3 || (presence !== 'required' && random.below(3) === 0)) return;
    if (form === 'chain') {
      const layout = random.pick(CHAINED);
      if (random.below(3) === 0) this.struct(layout, this.block(at, 1, layout.bytes), depth);
    } else if (form === 'bytes' || form === 'text' || form === 'texts') {
      const filler = Buffer.alloc(random.pick([0, 1, 4, 16, 64]), random.pick([0, 0, 1, 255]));
      const data = name === 'pCode' ? this.spirv : form === 'text' ? Buffer.from('main') : filler;
      this.bytes.set(data, this.block(at, form === 'texts' ? data.length >> 3 : data.length, data.length));
    } else {
      const [count, stride] = [isSound || form === 'pointer' ? 1 : random.pick([1, 1, 1, 2, 0]), bytesOfType(type)];
      const start = this.block(at, count, count * stride);
      for (let i = 0; i < count; i++) this.value(name, type, start + i * stride, depth);
    }
  }

  struct({ members, sType }, start, depth) {
    for (const member of members) {
      const { name, type, form, count } = member;
      const at = start + member.at;
      if (form !== 'value' && form !== 'array') this.pointer(member, at, depth + 1);
      else for (let i = 0; i < count; i++) this.value(name, type, at + i * bytesOfType(type), depth);
    }
    if (sType !== undefined) this.bytes.writeUint32LE(sType, start);
  }

  call(layout) {
    const { bytes } = this;
    this.end = CALL_HEADER_BYTES + 8 * layout.members.length + 256;
    this.struct(layout, CALL_HEADER_BYTES, 0);
    bytes.writeUint32LE(this.end, 0);
    bytes.writeUint32LE(COMMAND_LAYOUTS.indexOf(layout), 4);
    writeSize(bytes, 8, 1);
    return new Uint8Array(bytes.subarray(0, this.end));
  }
}

/** It keeps its devices after a wrong call, so that the rest are served too. */
class PatientClient extends Client {
  faults = [];

  fail(command, failure) {
    if (failure instanceof SpvkitError) return;
    this.faults.push(Object.assign(failure, { stack: `${command}: ${failure.stack}` }));
  }
}

/** No program maps this memory, so it needs no native code. */
const PAGES = {
  pageBytes: 4096,
  createFile() {
    const path = join(tmpdir(), `spvkit-fuzz-${process.pid}`);
    const file = openSync(path, 'wx');
    rmSync(path);
    return file;
  },
  share: () => true,
  discard: () => true,
};

async function runSession(seed, spirv) {
  const random = new Random(seed);
  const nothing = () => {};
  const listeners = { onError: nothing, onPipeline: nothing, onHazards: nothing, onDispatch: () => nothing };
  const settings = { description: ENGINE, options: { threads: 1, check: seed % 2 === 0 }, ...listeners };
  const memory = new SharedMemory(PAGES);
  const client = new PatientClient(settings, new Handles({ slots: 2 ** 30, slotCount: 4096 }), memory);

  async function send(layout, isSound) {
    const whole = new MessageWriter(random, client.handles.all, spirv, isSound).call(layout);
    const message = isSound || random.below(8) > 0 ? whole : mutateArray(random, whole);
    const inbox = new Inbox(nothing, (call) => serve({ write: nothing }, new Call(call, client.handles), client));
    await orRefusal(() => inbox.add(Buffer.concat([Buffer.alloc(24), message])));
  }
  const named = (name) => COMMAND_LAYOUTS.find((layout) => layout.name === `vk${name}`);
  const served = COMMAND_LAYOUTS.filter(({ name }) => name in HANDLERS && !/Destroy|Free|Reset\w*Command/.test(name));

  try {
    for (const name of SET_UP.split(/\s+/)) await send(named(name), true);
    for (let i = 0; i < CALLS; i++) await send(random.pick(random.below(20) > 0 ? served : COMMAND_LAYOUTS), false);
    for (const name of ['CmdDispatch', 'EndCommandBuffer', 'QueueSubmit']) await send(named(name), true);
    await nextTurn();
  } finally {
    client.close();
    await memory.dispose();
  }
  if (client.faults.length > 0) throw client.faults[0];
}

export function driverTarget() {
  const spirv = new Uint8Array(compile(KERNEL, { stage: 'compute' }).spirv.buffer);
  return { make: (random) => random.below(2 ** 30), check: (seed) => runSession(seed, spirv), seedsInTest: 30 };
}
