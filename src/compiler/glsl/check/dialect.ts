import type { Reporter } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import { didYouMean } from '../../../base/words.js';
import { Capability } from '../../../spirv/generated/enums.js';
import { oldestTargetWith, Version } from '../../../spirv/target.js';
import type { Features } from '../../semantics/program.js';
import { Trait } from '../../semantics/types.js';
import type { DirectiveListener } from '../preprocess/preprocessor.js';
import { type Token, TokenKind } from '../preprocess/tokens.js';
import type { Gate } from './records.js';
import type { Registry } from './registry.js';

export const EXPLICIT_TYPES = 'GL_EXT_shader_explicit_arithmetic_types';
export const SIZED_TYPES = ['int8', 'int16', 'int32', 'int64', 'float16', 'float32', 'float64'].map(
  (type) => `${EXPLICIT_TYPES}_${type}`,
);

export const DOUBLES = [
  'GL_ARB_gpu_shader_fp64',
  `${EXPLICIT_TYPES}_float64`,
  'GL_ARB_vertex_attrib_64bit',
  'GL_NV_gpu_shader5',
];

const DESKTOP_VERSIONS = [140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
const ES_VERSIONS = [310, 320];
const FIRST_WITH_PROFILES = 150;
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
  isCompatibility = false;
  /** The narrow types that can be stored but not computed with. */
  storageOnly = Trait.Narrow;
  hasInt64 = false;
  hasDouble = true;
  conversions = Conversions.Wide;
  /** The first thing that needs the Vulkan memory model. */
  memoryModelUse: Span | null = null;
  /** The first use of an extension that the target is too old for. */
  tooNewUse: { readonly span: Span; readonly what: string } | null = null;
  /** `#pragma STDGL invariant(all)` */
  isAllInvariant = false;
  /** Every extension that the source asks for. */
  readonly requested = new Set<string>();
  private readonly enabled = new Set<string>();
  private readonly lastReported = new Map<string, string>();

  constructor(
    private readonly registry: Registry,
    private readonly reporter: Reporter,
    private readonly features: Features,
    private readonly target: Version,
  ) {}

  /** Tells apart the dialects in which one call could resolve differently. */
  get overloadKey(): number {
    return this.storageOnly * 16 + this.conversions * 4 + Number(this.hasInt64) * 2 + Number(this.hasDouble);
  }

  allows(gate: Gate): boolean {
    if (!gate) return true;
    for (let i = 0; i < gate.length; i++) if (this.enabled.has(gate[i])) return true;
    for (let i = 0; i < gate.length; i++) if (this.coreSince(gate[i]) <= this.version) return true;
    return false;
  }

  /** Whether a shader may give names that start with `gl_` and `GL_`, as a header for a new extension has to. */
  get allowsReservedNames(): boolean {
    return this.enabled.has('GL_EXT_spirv_intrinsics');
  }

  /** Reports `what` unless the gate is open. A missing extension gets one error a line, and one note in all. */
  require(gate: Gate, span: Span, what: string): void {
    if (!gate) return;
    if (this.allows(gate)) {
      if (this.target < Version.V1_4 && this.registry.extensions.get(gate[0])?.isUsedFrom14)
        this.tooNewUse ??= { span, what };
      return;
    }
    const name = gate.find((each) => (this.isEs ? !/^GL_ARB/.test(each) : !/^GL_OES/.test(each))) ?? gate[0];
    const line = this.reporter.lineOf(span);
    const reportedOn = this.lastReported.get(name);
    if (reportedOn === line) return;
    this.lastReported.set(name, line);
    const notes = reportedOn ? [] : [{ message: `add '#extension ${name} : require' after the #version line` }];
    const since = Math.min(...gate.map((each) => this.coreSince(each)));
    const version = Number.isFinite(since) ? `version ${since}${this.isEs ? ' es' : ''} or ` : '';
    if (this.isEs && name.startsWith('GL_ARB') && !version) this.reporter.error(span, `${what} is not in GLSL ES`);
    else this.reporter.error(span, `${what} needs ${version}the extension ${name}`, notes);
  }

  setVersion([number, profile, extra]: readonly Token[], directive: Span): void {
    const version = Number(number?.text);
    this.isEs = profile?.text === 'es' || ES_VERSIONS.includes(version);
    this.isCompatibility = !this.isEs && profile?.text === 'compatibility';
    this.version = version || 450;
    if (!(this.isEs ? ES_VERSIONS : DESKTOP_VERSIONS).includes(version)) {
      this.reporter.fatal(
        number ?? directive,
        `Vulkan needs a #version of ${DESKTOP_VERSIONS.join(', ')}, 310 es or 320 es`,
      );
    }
    if (profile && version < FIRST_WITH_PROFILES) {
      this.reporter.error(profile, `version ${version} has no profiles`);
    } else if (this.isEs ? profile?.text !== 'es' : profile && profile.text !== 'core' && !this.isCompatibility) {
      this.reporter.error(
        profile ?? number,
        `the profile of version ${version} for Vulkan is ${this.isEs ? "'es'" : "'core' or 'compatibility'"}`,
      );
    }
    if (extra) this.reporter.error(extra, `unexpected '${extra.text}' at the end of the directive`);
    this.update();
  }

  setExtension([name, colon, behaviour, extra]: readonly Token[], directive: Span): void {
    const { reporter, registry } = this;
    if (name?.kind !== TokenKind.Identifier || colon?.kind !== TokenKind.Colon || !behaviour || extra) {
      reporter.error(directive, "expected '#extension NAME : BEHAVIOUR'");
    } else if (!BEHAVIOURS.includes(behaviour.text)) {
      reporter.error(behaviour, "expected 'require', 'enable', 'warn' or 'disable'");
    } else if (name.text === 'all') {
      if (BEHAVIOURS.indexOf(behaviour.text) < 2)
        reporter.error(behaviour, "the behaviour for 'all' can only be 'warn' or 'disable'");
      else for (const each of registry.extensions.keys()) this.switchExtension(each, behaviour.text === 'warn');
    } else if (registry.extensions.has(name.text)) {
      if (behaviour.text !== 'disable') this.request(name);
      this.switchExtension(name.text, behaviour.text !== 'disable');
    } else {
      // Builds look for these words to learn what a compiler has.
      const message = `extension not supported: ${name.text}${didYouMean(name.text, registry.extensions.keys())}`;
      if (behaviour.text === 'require') reporter.error(name, message);
      else reporter.warning(name, message);
    }
    this.update();
  }

  pragma(tokens: readonly Token[]): void {
    const [name] = tokens;
    if (name?.text === 'STDGL')
      this.isAllInvariant ||= tokens.map(({ text }) => text).join('') === 'STDGLinvariant(all)';
    if (name?.text === 'shader_64bit_indexing') this.features.wideIndexing = true;
    if (name?.text === 'promote_uint32_indices') this.features.widensUnsignedIndices = true;
    if (name?.text === 'use_variable_pointers')
      this.features.needs.push({ capabilities: [Capability.VariablePointers] });
    if (name?.text === 'use_vulkan_memory_model') this.useVulkanMemoryModel(name);
    if (name?.text === 'use_replicated_composites') this.features.replicatedComposites = true;
    if (name?.text === 'use_storage_buffer') this.features.storageBufferClass = true;
  }

  useVulkanMemoryModel(span: Span): void {
    this.features.vulkanMemoryModel = true;
    this.memoryModelUse ??= span;
  }

  private coreSince(name: string): number {
    return this.registry.extensions.get(name)?.core?.[Number(this.isEs)] || Number.POSITIVE_INFINITY;
  }

  private request(name: Token): void {
    const since = this.registry.extensions.get(name.text)?.since ?? this.target;
    if (since > this.target)
      this.reporter.error(name, `${name.text} needs the target ${oldestTargetWith(since)} or later`);
    this.requested.add(name.text);
  }

  private switchExtension(name: string, isOn: boolean): void {
    const extension = this.registry.extensions.get(name);
    if (isOn) this.enabled.add(name);
    else this.enabled.delete(name);
    for (const implied of extension?.implies ?? []) this.switchExtension(implied, isOn);
  }

  private update(): void {
    const [int8, int16, int32, int64, float16, float32, float64] = SIZED_TYPES.map((name) => this.enabled.has(name));
    this.storageOnly = (float16 ? 0 : Trait.Float16) | (int16 ? 0 : Trait.Int16) | (int8 ? 0 : Trait.Int8);
    this.hasInt64 = int64 || this.enabled.has('GL_ARB_gpu_shader_int64');
    this.hasDouble = (!this.isEs && this.allows(DOUBLES)) || float64;
    if (int8 || int16 || int32 || int64 || float16 || float32 || float64) this.conversions = Conversions.All;
    else
      this.conversions =
        this.isEs && !this.enabled.has('GL_EXT_shader_implicit_conversions') ? Conversions.None : Conversions.Wide;
  }
}
