import type { Span } from '../../../base/source.js';
import type { Context } from './context.js';

export const SHADER_5 = ['GL_ARB_gpu_shader5', 'GL_EXT_gpu_shader5', 'GL_OES_gpu_shader5'];

/** The first versions that have something, with 0 for none, and the extensions that bring it to earlier ones. */
export interface Availability {
  readonly desktop: number;
  readonly es: number;
  readonly gate: readonly string[];
}

export function requireVersion(context: Context, { desktop, es, gate }: Availability, span: Span, what: string): void {
  const { dialect } = context;
  const first = dialect.isEs ? es : desktop;
  if ((first > 0 && dialect.version >= first) || dialect.allows(gate)) return;
  const extension = gate.find((name) => !name.startsWith(dialect.isEs ? 'GL_ARB' : 'GL_OES'));
  const ways = [first > 0 && `version ${first}${dialect.isEs ? ' es' : ''}`, extension && `the extension ${extension}`];
  const needs = ways.filter(Boolean).join(' or ');
  context.error(
    span,
    needs ? `${what} needs ${needs}` : `${what} is not in ${dialect.isEs ? 'GLSL ES' : 'desktop GLSL'}`,
  );
}
