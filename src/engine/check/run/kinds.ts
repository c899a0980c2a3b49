export type FindingKind =
  | 'race'
  | 'bounds'
  | 'alignment'
  | 'uninitialised'
  | 'undefined'
  | 'divergence'
  | 'uniformity'
  | 'progress'
  | 'number'
  | 'barrier';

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
  barrier: null,
};

export const findingKinds = (): string[] => Object.keys(KINDS);
