import type { Note, Reporter } from '../../base/diagnostics.js';
import type { Span } from '../../base/source.js';
import { didYouMean } from '../../base/words.js';
import type { Features } from '../../semantics/program.js';
import { Trait } from '../../semantics/types.js';
import type { DirectiveListener } from '../preprocess/preprocessor.js';
import { type Token, TokenKind } from '../preprocess/tokens.js';
import type { Gate } from '../records.js';
import type { Registry } from '../registry.js';

export const EXPLICIT_TYPES = 'GL_EXT_shader_explicit_arithmetic_types';

const DESKTOP_VERSIONS = [420, 430, 440, 450, 460];
const ES_VERSIONS = [310, 320];
const BEHAVIOURS = ['require', 'enable', 'warn', 'disable'];

/** Which implicit conversions there are. */
export const enum Conversions {
  None,
  /** Those between types of 32 bits or more. */
  Wide,
  All,
}

/** The version of the language and the extensions that are on, as the directives so far have set them. */
export class Dialect implements DirectiveListener {
  /** 0 until `#version`. */
  version = 0;
  isEs = false;
  /** The narrow types that can be stored but not computed with. */
  storageOnly = Trait.Narrow;
  hasInt64 = false;
  hasDouble = true;
  conversions = Conversions.Wide;
  /** Every extension that the source asks for. */
  readonly requested = new Set<string>();
  private readonly enabled = new Set<string>();

  constructor(
    private readonly registry: Registry,
    private readonly reporter: Reporter,
    private readonly features: Features,
  ) {}

  /** Tells apart the dialects in which one call could resolve differently. */
  get overloadKey(): number {
    return this.storageOnly * 16 + this.conversions * 4 + Number(this.hasInt64) * 2 + Number(this.hasDouble);
  }

  allows(gate: Gate): boolean {
    if (!gate) return true;
    for (let i = 0; i < gate.length; i++) if (this.enabled.has(gate[i])) return true;
    return false;
  }

  /** Reports `what` unless the gate is open, and says whether it is. */
  require(gate: Gate, span: Span, what: string): boolean {
    if (!gate || this.allows(gate)) return true;
    const note: Note = { message: `add '#extension ${gate[0]} : require' after the #version line` };
    this.reporter.error(span, `${what} needs the extension ${gate[0]}`, [note]);
    return false;
  }

  /** As `require`, but then carries on as if the line were there, so that it is asked for once. */
  demand(gate: Gate, span: Span, what: string): void {
    if (gate && !this.require(gate, span, what)) this.switchExtension(gate[0], true);
  }

  setVersion([number, profile, extra]: readonly Token[], directive: Span): string {
    const version = Number(number?.text);
    this.isEs = profile?.text === 'es' || ES_VERSIONS.includes(version);
    this.version = version || 450;
    if (!(this.isEs ? ES_VERSIONS : DESKTOP_VERSIONS).includes(version)) {
      this.reporter.fatal(number ?? directive, 'a compute shader needs a #version of 420, 430, 440, 450, 460, 310 es or 320 es');
    }
    if (this.isEs ? profile?.text !== 'es' : profile && profile.text !== 'core') {
      this.reporter.error(profile ?? number, `the profile of version ${version} for Vulkan is '${this.isEs ? 'es' : 'core'}'`);
    }
    if (extra) this.reporter.error(extra, `unexpected '${extra.text}' at the end of the directive`);
    this.update();
    return this.isEs ? '#define GL_ES 1\n#define GL_FRAGMENT_PRECISION_HIGH 1\n' : '#define GL_core_profile 1\n';
  }

  setExtension([name, colon, behaviour, extra]: readonly Token[], directive: Span): void {
    const { reporter, registry } = this;
    if (name?.kind !== TokenKind.Identifier || colon?.kind !== TokenKind.Colon || !behaviour || extra) {
      reporter.error(directive, "expected '#extension NAME : BEHAVIOUR'");
    } else if (!BEHAVIOURS.includes(behaviour.text)) {
      reporter.error(behaviour, "expected 'require', 'enable', 'warn' or 'disable'");
    } else if (name.text === 'all') {
      if (BEHAVIOURS.indexOf(behaviour.text) < 2) reporter.error(behaviour, "the behaviour for 'all' can only be 'warn' or 'disable'");
      else for (const each of registry.extensions.keys()) this.switchExtension(each, behaviour.text === 'warn');
    } else if (registry.extensions.has(name.text)) {
      if (behaviour.text !== 'disable') this.requested.add(name.text);
      this.switchExtension(name.text, behaviour.text !== 'disable');
    } else {
      // Builds look for these words to learn what a compiler has.
      const message = `extension not supported: ${name.text}${didYouMean(name.text, registry.extensions.keys())}`;
      if (behaviour.text === 'require') reporter.error(name, message);
      else reporter.warning(name, message);
    }
  }

  pragma([name]: readonly Token[]): void {
    if (name?.text === 'use_vulkan_memory_model') this.features.vulkanMemoryModel = true;
    if (name?.text === 'use_replicated_composites') this.features.replicatedComposites = true;
    if (name?.text === 'use_storage_buffer') this.features.storageBufferClass = true;
  }

  private switchExtension(name: string, isOn: boolean): void {
    const extension = this.registry.extensions.get(name);
    if (isOn) this.enabled.add(name);
    else this.enabled.delete(name);
    for (const implied of extension?.implies ?? []) this.switchExtension(implied, isOn);
    if (name.includes('_types') || name.includes('int64') || name.includes('conversions')) this.update();
  }

  private update(): void {
    const has = (type: string): boolean => this.enabled.has(`${EXPLICIT_TYPES}_${type}`);
    const hasAny = ['int8', 'int16', 'int32', 'int64', 'float16', 'float32', 'float64'].some(has);
    this.storageOnly = (has('float16') ? 0 : Trait.Float16) | (has('int16') ? 0 : Trait.Int16) | (has('int8') ? 0 : Trait.Int8);
    this.hasInt64 = has('int64') || this.enabled.has('GL_ARB_gpu_shader_int64');
    this.hasDouble = !this.isEs || has('float64');
    if (hasAny) this.conversions = Conversions.All;
    else this.conversions = this.isEs && !this.enabled.has('GL_EXT_shader_implicit_conversions') ? Conversions.None : Conversions.Wide;
  }
}
