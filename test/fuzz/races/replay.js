// Gives a run's events straight to the engine's race detector. That takes a small part of the time of a compile.
import { barrierOf } from '../../../src/engine/check/races/barriers.ts';
import { Memory } from '../../../src/engine/check/races/model.ts';
import { Timeline } from '../../../src/engine/check/races/timeline.ts';
import { Findings } from '../../../src/engine/check/run/findings.ts';
import { RaceDetector } from '../../../src/engine/check/run/races.ts';
import { Argument } from '../../../src/engine/check/run/sites.ts';
import { DEVICE, INVOCATION, SUBGROUP, SUBGROUP_SIZE, subgroupOf, WORKGROUP } from './kernels.js';

const MEMORIES = { Shared: Memory.Shared, Buffer: Memory.Buffer, Image: Memory.Image };

function semanticsOf({ scope, classes, releases, acquires, available, visible }) {
  const named = classes.reduce((mask, name) => mask | (1 << MEMORIES[name]), 0);
  const ordered = named | (1 << Memory.Execution);
  return {
    scope,
    releases: releases ? ordered : 0,
    acquires: acquires ? ordered : 0,
    makesAvailable: available ? named : 0,
    makesVisible: visible ? named : 0,
  };
}

function coherenceOf({ word, qualifier }, isVulkan) {
  const declared = { subgroupcoherent: SUBGROUP, workgroupcoherent: WORKGROUP, coherent: DEVICE }[qualifier];
  return declared ?? (isVulkan && word.storage === 'Buffer' ? INVOCATION : WORKGROUP);
}

function siteOf(event, id, isVulkan) {
  const { line, word, reads, writes, isAtomic, qualifier, scope } = event;
  return {
    id,
    origin: line,
    memory: MEMORIES[word.storage],
    bytes: 4,
    reads,
    writes,
    isAtomic,
    isPrivate: isVulkan && word.storage === 'Buffer' && qualifier === '',
    coherence: isAtomic ? scope : coherenceOf(event, isVulkan),
    cooperation: null,
    semantics: isAtomic ? semanticsOf(event) : null,
    element: () => '',
  };
}

/** The events of one statement that the engine tells of at once: those of a subgroup, or of a workgroup that meets. */
function batchesOf(events) {
  const batches = new Map();
  for (const event of events) {
    const { op, execution, line, agent } = event;
    const key = [
      line,
      agent.group,
      execution === WORKGROUP && op !== 'arrive' ? 'all' : subgroupOf(agent.index),
    ].join();
    batches.set(key, [...(batches.get(key) ?? []), event]);
  }
  return batches.values();
}

export function replayedRaces({ isVulkan, size }, events) {
  const accesses = new Map(events.filter(({ word }) => word).map((event) => [event.line, event]));
  const sites = [...accesses.values()].map((event, id) => siteOf(event, id, isVulkan));
  const timeline = new Timeline({ invocations: size, subgroupSize: SUBGROUP_SIZE });
  const run = { findings: new Findings(), agent: () => ({}) };
  const detector = new RaceDetector(run, timeline, { sites, hasVulkanModel: isVulkan });
  const { barriers } = detector.order;
  let group;
  for (const batch of batchesOf(events)) {
    const [event] = batch;
    const { op, word, value, line, agent, execution } = event;
    const invocations = batch.map(({ agent: { index } }) => index);
    if (agent.group !== group) {
      timeline.startGroup();
      detector.startGroup();
      group = agent.group;
    }
    if (word) {
      const site = sites.find(({ origin }) => origin === line);
      const lanes = invocations.reduce((mask, index) => mask | (1 << index), 0);
      run.word = (argument) => (argument === Argument.Address ? 4 * word.index : value);
      detector.access(site, 0, lanes);
    } else if (op === 'fence') barriers.fence(invocations, semanticsOf(event));
    else
      barriers[op === 'arrive' ? 'arrive' : 'pass'](
        invocations,
        barrierOf(execution, semanticsOf(event), op !== 'barrier'),
      );
  }
  return run.findings.entries.map(({ severity, parties }) => ({
    severity,
    lines: parties.map(({ spot }) => spot.origin),
  }));
}
