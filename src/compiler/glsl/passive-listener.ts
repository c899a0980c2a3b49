// What the preprocessor needs when it runs without the rest of the front end.

import { stageNamed } from './check/stages.js';
import { sharedRegistry } from './families.js';
import type { GlslOptions } from './index.js';
import type { Platform } from './preprocess/predefined.js';
import type { DirectiveListener } from './preprocess/preprocessor.js';
import type { Token } from './preprocess/tokens.js';

/** Notes only what the preprocessor itself needs to know, and judges nothing. */
export class PassiveListener implements DirectiveListener {
  version = 110;
  isEs = false;
  allowsReservedNames = false;

  constructor(readonly pragma: (operands: readonly Token[]) => void = () => {}) {}

  setVersion([number, profile]: readonly Token[]): void {
    this.version = Number(number?.text) || this.version;
    this.isEs = profile?.text === 'es';
  }

  setExtension([name, , behaviour]: readonly Token[]): void {
    if (name?.text === 'GL_EXT_spirv_intrinsics') this.allowsReservedNames = behaviour?.text !== 'disable';
  }
}

export const platformOf = ({ stage }: GlslOptions): Platform => ({
  stageMacro: stageNamed(stage).macro,
  extensions: sharedRegistry().extensions,
});
