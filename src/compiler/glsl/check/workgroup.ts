import type { Span } from '../../../base/source.js';
import { uint } from '../../semantics/constants.js';
import type { Known } from '../../semantics/tree.js';
import type { Context } from './context.js';
import { checkAtMost, LARGEST_MESH_WORKGROUP, LARGEST_WORKGROUP, meshKind } from './limits.js';
import type { Qualifiers } from './qualifiers.js';
import { Stages } from './stages.js';

const AXES = ['x', 'y', 'z'];

/** The workgroup size, which several `layout(...) in;` lines may state between them. */
export class Workgroup {
  isDeclared = false;
  private readonly stated = new Map<string, number>();
  private settled: Known[] | null = null;

  constructor(private readonly context: Context) {}

  declare(qualifiers: Qualifiers): void {
    const { context } = this;
    const largest =
      context.stage.bit === Stages.Compute ? LARGEST_WORKGROUP : LARGEST_MESH_WORKGROUP[meshKind(context)];
    AXES.forEach((axis, i) => {
      const size = qualifiers.layoutItem(`local_size_${axis}`);
      if (size) checkAtMost(context, size, largest[i]);
      for (const name of [`local_size_${axis}`, `local_size_${axis}_id`]) {
        const item = qualifiers.layoutItem(name);
        if (item) this.state(name, item.value, item);
      }
    });
  }

  size(): Known[] {
    this.settled ??= AXES.map((axis) => {
      const size = uint(this.stated.get(`local_size_${axis}`) ?? 1);
      const specId = this.stated.get(`local_size_${axis}_id`);
      return specId === undefined ? size : this.context.types.specConstant(`local_size_${axis}`, specId, size);
    });
    return this.settled;
  }

  private state(name: string, value: number, span: Span): void {
    const earlier = this.stated.get(name);
    if (earlier !== undefined && earlier !== value) this.context.error(span, `${name} is already ${earlier}`);
    else if (earlier === undefined && this.settled)
      this.context.error(span, `${name} must be set before gl_WorkGroupSize is used`);
    this.stated.set(name, value);
    this.isDeclared = true;
  }
}
