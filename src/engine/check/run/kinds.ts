export type FindingKind =
  'race' | 'bounds' | 'alignment' | 'uninitialised' | 'undefined' | 'divergence' | 'uniformity' | 'progress' | 'number';

const KINDS: Record<FindingKind, null> = {
  race: null,
  bounds: null,
  alignment: null,
  uninitialised: null,
  undefined: null,
  divergence: null,
  uniformity: null,
  progress: null,
  number: null,
};

export const findingKinds = (): string[] => Object.keys(KINDS);
