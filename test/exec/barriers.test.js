// The barriers that are missing between commands.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkedProgram } from './checked.js';
import { sourceOf } from './program.js';

const { exec, read, folder } = checkedProgram('barriers.c');
const CASES = sourceOf('../checked/barriers.c').match(/(?<=^RECORD\()\w+/gm);

test('no program that is right is blamed', () => {
  const script = CASES.filter((name) => !name.startsWith('wrong')).map((name) => `./program ${name}`);
  const { status, stderr } = exec(['sh', '-ec', script.join(';')], '--check');
  expect(stderr).toMatch(/^spvkit: checked \d+ dispatches, and found nothing\n$/);
  expect(status).toBe(0);
}, 60_000);

test('a finding shows both lines, and the barrier that would do', () => {
  const { status, stderr } = exec('wrong_read_after_write', '--check');
  expect(stderr.split('\n').filter((line) => !line.startsWith(' '))).toEqual([
    "spvkit: in the pipeline 'load', with subgroups of 32:",
    "load.comp:5:19: error: this read of byte 12 of the buffer races with an earlier write by the pipeline 'store', as there is no barrier between them",
    'store.comp:5:15: note: the earlier write',
    'note: put a pipeline barrier between them, from COMPUTE_SHADER (SHADER_WRITE) to COMPUTE_SHADER (SHADER_READ)',
    'spvkit: checked 2 dispatches, and found 1 error',
    '',
  ]);
  expect(status).toBe(1);
});

test.for([
  ['write_after_read', /^this write of byte 0 .* earlier read by the pipeline 'load'/],
  ['write_after_write', /^this write of byte 0 .* earlier write by the pipeline 'store'/],
  ['order_without_visibility', /^this read of byte 0 .* no barrier between them covers it$/],
  ['stage', /^this read of byte 4 .* write by vkCmdFillBuffer, as no barrier between them covers it$/],
  ['range', /^this read of byte 8 /],
  ['broken_chain', /^this read of byte 0 /],
  ['copy', /^the read of byte 24 of the buffer by vkCmdCopyBuffer .* by the pipeline 'store'/],
  ['transfers', /^the read of byte 8 of the buffer by vkCmdCopyBuffer .* by vkCmdFillBuffer/],
  ['indirect', /^the read of byte 0 of the buffer by vkCmdDispatchIndirect /],
  ['next_submission', /^this read of byte 0 /],
  ['write_after_event', /^this read of byte 0 /],
  ['coherent', /of byte 0 .* by the pipeline 'coherent', as there is no barrier/],
  ['address', /^this read of byte 8 .* by the pipeline 'pointed'/],
])('%s', ([name, message]) => {
  expect(exec(`wrong_${name}`, '--check', '-o', 'found.json').status).toBe(1);
  expect(JSON.parse(read('found.json')).findings).toMatchObject([
    { kind: 'barrier', message: expect.stringMatching(message) },
  ]);
});

test('a suppression can name a line or a command', () => {
  writeFileSync(join(folder, 'known.txt'), 'barrier store.comp:5\nbarrier vkCmdFillBuffer()');
  const program = ['sh', '-c', './program wrong_copy; ./program wrong_transfers'];
  expect(exec(program, '--check', '--suppressions', 'known.txt')).toMatchObject({
    status: 0,
    stderr: 'spvkit: checked 1 dispatch, and found nothing (2 silenced)\n',
  });
});
