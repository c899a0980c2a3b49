import { type Output, Vk } from '../generated/api.js';

/** Vulkan's way to give a list: its length if there is no array, and otherwise as much as fits. */
export function enumerate<Item>(count: Output<number>, array: Output<Item> | undefined, items: readonly Item[]): Vk {
  const given = array ? items.slice(0, count.given) : items;
  count.set(given.length);
  for (const [i, item] of given.entries()) array?.set(item, i);
  return given.length < items.length ? Vk.INCOMPLETE : Vk.SUCCESS;
}
