import { expect, test } from 'vitest';
import { Assembler } from '../../src/engine/targets/x86/assembler.ts';
import { Bank, VirtualRegister } from '../../src/engine/targets/x86/code.ts';
import { RegisterFile } from '../../src/engine/targets/x86/register-file.ts';

test.each([
  ['is live', 11, true],
  ['has died, so that its slot may have a new owner', 10, false],
])('a register is taken from a value that %s', (_, end, isStored) => {
  const out = new Assembler();
  const file = new RegisterFile(out, Bank.General, 1 << 3);
  const value = Object.assign(new VirtualRegister(Bank.General, 4), { start: 1, end, slot: 256 });
  file.place(value, 3, true);
  expect(file.vacate(10, null)).toBe(3);
  expect([out.length > 0, file.held[3]]).toEqual([isStored, null]);
});
