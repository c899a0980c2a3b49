import type { AccessEvent } from './access-event.js';
import { probeBounds } from './bounds.js';
import type { Probes } from './probes.js';
import { probeRaces } from './races.js';
import { probeWrite } from './writes.js';

export function probeAccess(p: Probes, event: AccessEvent): void {
  probeBounds(p, event);
  probeRaces(p, event);
  probeWrite(p, event);
}
