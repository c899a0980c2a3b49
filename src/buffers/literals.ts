/** A whole number stays exact. Undefined for anything but a number, true or false. */
export function parseScalar(text = ''): number | bigint | boolean | undefined {
  if (text === 'true' || text === 'false') return text === 'true';
  if (!/^[-+.\d]/.test(text) || Number.isNaN(Number(text))) return undefined;
  return /^-?\d+$/.test(text) ? BigInt(text) : Number(text);
}
