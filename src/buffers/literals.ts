/** A whole number stays exact. Undefined for anything but a number, true or false. */
export function parseScalar(text = ''): number | bigint | boolean | undefined {
  if (text === 'true' || text === 'false') return text === 'true';
  if (!/^[-+.\d]/.test(text) || Number.isNaN(Number(text))) return undefined;
  return /^-?\d+$/.test(text) ? BigInt(text) : Number(text);
}

/** One to three counts of workgroups, such as `64`, `8,8` or `8x8`. */
export function parseGroups(text: string): [number, number, number] | undefined {
  if (!/^\d+( ?[,x] ?\d+){0,2}$/.test(text)) return undefined;
  const [x, y = 1, z = 1] = text.split(/[,x]/).map(Number);
  return [x, y, z];
}
