// The checker and coverage under `spvkit exec`.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { chooseTarget } from '../../src/engine/targets/choose.ts';
import { checkedProgram } from './checked.js';

const { exec, read, folder } = checkedProgram('findings.c');

describe('--check', () => {
  test('a finding that three pipelines have is printed once, and fails the run', () => {
    const { status, stdout, stderr } = exec('race', '--check');
    expect({ status, stdout }).toEqual({ status: 1, stdout: 'passed\n' });
    expect(stderr).toMatch(
      /^spvkit: in the pipeline 'shift', with subgroups of 32 and STEP=3:\nshift.comp:[78]:\d+: error/,
    );
    expect(stderr.match(/error:/g)).toHaveLength(1);
    expect(stderr).toMatch(/\nspvkit: checked 3 dispatches, and found 1 error\n$/);
  });

  test("a kernel that is run again undoes its own writes, and not the host's", () => {
    const { stdout, stderr } = exec('host_writes_beside_a_kernel', '--check');
    expect(stderr).toMatch(/data race on 'last'/);
    expect(stdout).toBe('passed\n');
  });

  test('a run that is cut short leaves no half of a sum behind', () => {
    expect(exec('sums_beside_a_race', '--check').stdout).toBe('passed\n');
  });

  test.skipIf(!chooseTarget().canPause)('an endless kernel with a race ends with its program', () => {
    expect(exec('exit_during_the_search_for_a_race', '--check')).toMatchObject({ status: 0, stdout: 'passed\n' });
  });

  test('a program that fails keeps its own status', () => {
    expect(exec(['sh', '-c', './program race; exit 5'], '--check').status).toBe(5);
  });

  test('JSON goes to a file, with the findings of every process', () => {
    const { status, stderr } = exec(['sh', '-c', './program race; ./program race'], '--check', '--format', 'json');
    expect({ status, stderr }).toEqual({ status: 1, stderr: 'spvkit: checked 6 dispatches, and found 1 error\n' });
    expect(JSON.parse(read('spvkit-findings.json'))).toMatchObject({
      device: 'spvkit engine',
      status: 0,
      dispatches: 6,
      errors: [],
      findings: [{ kind: 'race', fileName: 'shift.comp', pipeline: 'shift', spec: { STEP: 3 }, times: 6 }],
    });
  });

  test('a file silences findings, and a mistake in it stops the program from starting', () => {
    writeFileSync(join(folder, 'known.txt'), 'race shift.comp:7\nuninitialised shift.comp');
    expect(exec('race', '--check', '--suppressions', 'known.txt')).toMatchObject({
      status: 0,
      stderr: 'spvkit: checked 3 dispatches, and found nothing (3 silenced)\n',
    });
    expect(exec('race', '--check', '--suppressions', 'absent.txt')).toEqual({
      status: 2,
      stdout: '',
      stderr: "error: 'absent.txt': cannot read the file: no such file or directory\n",
    });
  });

  test.for([
    ['robust_device', 0],
    ['robust_pipeline', 0],
    ['fragile_device', 1],
    ['fragile_pipeline', 1],
  ])('a stray read with a %s has the status %i', ([name, status]) => {
    const result = exec(name, '--check');
    expect(result.status).toBe(status);
    expect(/peek.comp:6:\d+: error: out-of-bounds read of 'values\[9\]'/.test(result.stderr)).toBe(status === 1);
  });

  test('without it, a stray access gets one warning', () => {
    const stderr = "spvkit: warning: the pipeline 'peek' read or wrote outside a buffer; add '--check' to see where\n";
    expect(exec('fragile_device')).toMatchObject({ status: 0, stderr });
    expect(exec('fragile_device', '--warnings-as-errors').status).toBe(1);
  });

  test('numbers are checked on request', () => {
    expect(exec('division_by_zero', '--check').stderr).toBe('spvkit: checked 1 dispatch, and found nothing\n');
    const { status, stderr } = exec('division_by_zero', '--check-numbers');
    expect(stderr).toMatch(/peek.comp:8:\d+: error: OpFDiv makes Infinity.*found 1 error\n$/s);
    expect(status).toBe(1);
  });

  test('a kernel prints each line once', () => {
    expect(exec('printing', '--check').stdout).toBe('value 7\nvalue 8\npassed\n');
  });
});

describe('--coverage', () => {
  const linesOf = (record) => Object.fromEntries([...record.matchAll(/^DA:(\d+),(\d+)$/gm)].map(([, n, c]) => [n, +c]));

  test.for([[[]], [['--check']]])('merges variants and processes, and counts an idle pipeline %j', ([flags]) => {
    const script = './program two_variants_and_an_idle_pipeline; ./program division_by_zero';
    expect(exec(['sh', '-c', script], '--coverage', 'lcov.info', ...flags).status).toBe(0);
    const [peek, shift] = read('lcov.info').split('end_of_record\n');
    expect([peek, shift].map((record) => record.split('\n')[0])).toEqual(['SF:peek.comp', 'SF:shift.comp']);
    expect(linesOf(peek)).toMatchObject({ 5: 3, 6: 2, 8: 1 });
    expect(linesOf(shift)).toMatchObject({ 7: 0, 8: 0 });
  });

  test('with nothing to write, it fails and writes nothing', () => {
    const { status, stderr } = exec(['true'], '--coverage', 'empty.info');
    expect(stderr).toContain("error: '--coverage' has nothing to write, as the program made no pipeline\n");
    expect([status, existsSync(join(folder, 'empty.info'))]).toEqual([1, false]);
  });
});
