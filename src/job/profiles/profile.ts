// What a Vulkan device says of itself, as data.
//
// Vulkan reports one feature or property in several structs: that of its extension, and that of the version which took
// the extension in. A device's description has whichever its writer asked for. So a profile goes by members' names
// alone, and the extension or version that a need names tells the few namesakes apart.

import { check } from '../../base/checks.js';
import type { Need } from '../../spirv/reflect/reflection.js';
import { vulkanMinorOf } from '../../spirv/target.js';
import type { Provision } from '../../spirv/vulkan.js';
import type { FlexibleMatrixShape, MatrixShape } from './matrices.js';

/** An enumerant is its name, and flags are a list of names. */
export type PropertyValue = number | boolean | string | readonly (number | string)[];

export interface Description {
  readonly extensions: ReadonlySet<string>;
  /** Those that it has. */
  readonly features: ReadonlySet<string>;
  /** With the limits. */
  readonly properties: Readonly<Record<string, PropertyValue | undefined>>;
  /** Undefined if they are not known, and then any will do. */
  readonly matrixShapes: readonly MatrixShape[] | undefined;
  readonly flexibleMatrixShapes: readonly FlexibleMatrixShape[] | undefined;
}

const memberOf = (name: string): string => name.split('.')[1];

export class Profile implements Description {
  declare readonly extensions: Description['extensions'];
  declare readonly features: Description['features'];
  declare readonly properties: Description['properties'];
  declare readonly matrixShapes: Description['matrixShapes'];
  declare readonly flexibleMatrixShapes: Description['flexibleMatrixShapes'];
  readonly name: string;
  /** Of Vulkan, such as `1.4`. */
  readonly version: string;
  readonly subgroupSize: number;
  /** Those that a pipeline can ask for. */
  readonly subgroupSizes: number[];

  constructor(description: Description) {
    Object.assign(this, description);
    this.name = this.properties.deviceName as string;
    this.version = `1.${vulkanMinorOf(this.properties.apiVersion as number)}`;
    this.subgroupSize = this.properties.subgroupSize as number;
    const canChoose =
      this.features.has('subgroupSizeControl') &&
      this.hasProperty('requiredSubgroupSizeStages', 'VK_SHADER_STAGE_COMPUTE_BIT');
    const [least, most] = ['minSubgroupSize', 'maxSubgroupSize'].map(
      (end) => (canChoose && this.limit(end)) || this.subgroupSize,
    );
    this.subgroupSizes = Array.from({ length: Math.log2(most / least) + 1 }, (_, i) => least << i);
  }

  limit(name: string, index = 0): number | undefined {
    const value = [this.properties[name]].flat()[index];
    return typeof value === 'number' ? value : undefined;
  }

  /** A limit that the profile does not give allows anything. */
  atMost(value: number, what: string, limit: string, index = 0): void {
    const most = this.limit(limit, index) ?? value;
    if (value > most) check(false, `${what} is ${value}, but '${this.name}' allows ${most} (${limit})`);
  }

  /** An enumerant may have gained or lost its vendor's suffix since the profile was written. */
  hasProperty(member: string, value: string): boolean {
    const stem = (name: unknown): string => String(name).replace(/_(KHR|EXT|NV)$/, '');
    const reported = this.properties[member];
    return value === 'VK_TRUE' ? reported === true : [reported].flat().some((own) => stem(own) === stem(value));
  }

  /** The extensions that it takes, which are none if the version has it. Undefined if nothing brings it. */
  providersOf({ version, extensions }: Provision): string[] | undefined {
    if (version !== undefined && version <= this.version) return [];
    const extension = extensions.find((name) => this.extensions.has(name));
    return extension === undefined ? undefined : [extension];
  }

  provides(way: Provision): boolean {
    const { feature, property } = way;
    const [member, value] = property ? memberOf(property).split('=') : [];
    return (
      this.providersOf(way) !== undefined &&
      (!feature || this.features.has(memberOf(feature))) &&
      (!property || this.hasProperty(member, value))
    );
  }

  refuseUnmet(unmet: readonly Need[]): void {
    check(unmet.length === 0, `'${this.name}' lacks ${unmet.map((need) => this.lackOf(need)).join('; ')}`);
  }

  private lackOf({ reason, anyOf }: Need): string {
    if (anyOf.length === 0) return `${reason}, which is not in Vulkan`;
    const ways = anyOf.map((way) => {
      const { feature, property, version, extensions } = way;
      const member = feature ?? property;
      const what = member && `the ${feature ? 'feature' : 'property'} ${memberOf(member)}`;
      const provider = extensions.length > 0 ? `the extension ${extensions.join(' or ')}` : `Vulkan ${version}`;
      return this.providersOf(way) ? what : provider + (what ? ` with ${what}` : '');
    });
    return `${[...new Set(ways)].join(' or ')}, for ${reason}`;
  }
}
