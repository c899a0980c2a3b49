// Finds, among the options of a dispatch, the memory that a kernel can write and the type of each part.

import { F32, U8 } from '../../base/numeric/formats.js';
import type { Reflection, TypeInfo } from '../../spirv/reflect/reflection.js';
import { isStorage } from '../buffer.js';
import { declaredImage } from '../images/declared.js';
import type { ImageType } from '../images/images.js';
import type { DispatchOptions, Resource } from '../options.js';
import { bindImage, bindingName, keyOf, resolveKey } from '../resources.js';
import { formatOfArray } from './arrays.js';
import { typeOfBinding } from './buffers.js';
import { rowOf } from './contents.js';
import type { Output } from './snapshots.js';

/** Memory that no block describes has its array's type, or else holds f32. */
function outputsIn(value: unknown, title: string, type?: TypeInfo, shape?: readonly number[]): Output[] {
  if (isStorage(value)) return [{ title, storage: value, shape, type: type ?? rowOf(formatOfArray(value) ?? F32) }];
  if (Array.isArray(value)) return value.flatMap((part, i) => outputsIn(part, `${title}[${i}]`, type));
  if (typeof value !== 'object' || value === null) return [];
  if ('data' in value && 'shape' in value) return outputsIn(value.data, title, type, value.shape as number[]);
  return Object.entries(value).flatMap(([name, part]) => outputsIn(part, `${title}.${name}`));
}

function imagesIn(value: unknown, title: string, type: ImageType): Output[] {
  if (!value) return [];
  if (Array.isArray(value)) return value.flatMap((part, i) => imagesIn(part, `${title}[${i}]`, type));
  const { storage, image: view } = bindImage(value as Resource, true, () => title, { image: type });
  return [{ title, storage, type: rowOf(U8), image: view && { type, view } }];
}

export function outputsOf(reflection: Reflection, { bindings = {}, resourceHeap, push }: DispatchOptions): Output[] {
  const bound = Object.entries(bindings).flatMap(([name, resource]) => {
    const key = resolveKey(name, () => reflection);
    const written = reflection.bindings.find((binding) => keyOf(binding) === key && binding.access !== 'read');
    const image = written && declaredImage([written]);
    if (image) return imagesIn(resource, bindingName(key, reflection), image);
    return written ? outputsIn(resource, bindingName(key, reflection), typeOfBinding(written)) : [];
  });
  return [...bound, ...outputsIn(resourceHeap, 'resourceHeap'), ...(isStorage(push) ? [] : outputsIn(push, 'push'))];
}
