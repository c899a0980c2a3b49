// Cooperative vectors: the products that the device offers, and the conversion of their matrices.
import { check } from '../../../base/checks.js';
import { Limit } from '../../../base/limits.js';
import { encodeFloat } from '../../../base/numeric/float.js';
import { formatNamed, type NumberFormat, NumberKind, type Scalar } from '../../../base/numeric/formats.js';
import { bytesOfFormat, loadScalar, storeScalar } from '../../../base/numeric/memory.js';
import { toNumber } from '../../../base/numeric/scalar.js';
import { COMPONENT_TYPES, type VectorShape } from '../description/shapes.js';
import { type Fields, Vk, type VkConvertCooperativeVectorMatrixInfoNV } from '../generated/api.js';
import { enumerate } from './enumerate.js';
import type { Handlers } from './handlers.js';
import { bytesOf, rangeAt } from './memory.js';

/** Where a matrix's elements lie. The engine's optimal layouts go by rows, with no gaps. */
class Matrix {
  readonly format: NumberFormat;
  readonly rowPitch: number;
  readonly columnPitch: number;
  /** Up to the end of the last element. */
  readonly bytes: number;
  /** How many rows or columns it is stored as, and how far apart. */
  private readonly lines: readonly [count: number, pitch: number];
  private readonly lineBytes: number;

  constructor(rows: number, columns: number, type: number, layout: number, stride: number) {
    const format = formatNamed(Object.keys(COMPONENT_TYPES).find((name) => COMPONENT_TYPES[name] === type));
    check(format !== undefined, `a matrix cannot have the component type ${type}`);
    const element = bytesOfFormat(format);
    const rowPitch = layout === Vk.COOPERATIVE_VECTOR_MATRIX_LAYOUT_ROW_MAJOR_NV ? stride : columns * element;
    const isByColumns = layout === Vk.COOPERATIVE_VECTOR_MATRIX_LAYOUT_COLUMN_MAJOR_NV;
    [this.rowPitch, this.columnPitch] = isByColumns ? [element, stride] : [rowPitch, element];
    this.format = format;
    this.bytes = rows * columns === 0 ? 0 : (rows - 1) * this.rowPitch + (columns - 1) * this.columnPitch + element;
    check(this.bytes <= Limit.BufferBytes, `a matrix takes ${this.bytes} bytes, but can have ${Limit.BufferBytes}`);
    this.lines = this.bytes === 0 ? [0, 0] : isByColumns ? [columns, stride] : [rows, rowPitch];
    this.lineBytes = (isByColumns ? rows : columns) * element;
  }

  checkStride(name: string): void {
    const [count, pitch] = this.lines;
    check(
      count <= 1 || pitch >= this.lineBytes,
      `'${name}' is ${pitch}, but a row or column takes ${this.lineBytes} bytes`,
    );
  }

  /** A view of each. What lies between them is not the matrix's. */
  linesIn(bytes: Uint8Array): Uint8Array[] {
    const [count, pitch] = this.lines;
    return Array.from({ length: count }, (_, i) => bytes.subarray(i * pitch, i * pitch + this.lineBytes));
  }
}

class Conversion {
  readonly from: Matrix;
  readonly to: Matrix;

  constructor(private readonly info: VkConvertCooperativeVectorMatrixInfoNV) {
    const { numRows, numColumns } = info;
    this.from = new Matrix(numRows, numColumns, info.srcComponentType, info.srcLayout, info.srcStride);
    this.to = new Matrix(numRows, numColumns, info.dstComponentType, info.dstLayout, info.dstStride);
  }

  /** To nearest even. A float8 saturates, as the input of a product does. */
  private convert(value: Scalar): Scalar {
    const [from, to] = [this.from.format, this.to.format];
    return from === to ? value : encodeFloat(to, toNumber(from, value), to.width === 8);
  }

  run(source: Uint8Array, destination: Uint8Array): void {
    const { from, to, info } = this;
    const areFloats = from.format.kind === NumberKind.Float && to.format.kind === NumberKind.Float;
    check(areFloats || from.format === to.format, `${from.format.name} cannot be converted to ${to.format.name}`);
    from.checkStride('srcStride');
    to.checkStride('dstStride');
    check(source.length >= from.bytes, `the source has ${source.length} bytes, but its matrix takes ${from.bytes}`);
    const [input, output] = [source, destination].map((own) => new DataView(own.buffer, own.byteOffset, own.length));
    for (let row = 0; row < info.numRows; row++)
      for (let column = 0; column < info.numColumns; column++) {
        const value = loadScalar(input, row * from.rowPitch + column * from.columnPitch, from.format);
        storeScalar(output, row * to.rowPitch + column * to.columnPitch, to.format, this.convert(value));
      }
  }
}

const vectorProperties = (shape: VectorShape): Fields => ({
  inputType: COMPONENT_TYPES[shape.input],
  inputInterpretation: COMPONENT_TYPES[shape.inputInterpretation],
  matrixInterpretation: COMPONENT_TYPES[shape.matrixInterpretation],
  biasInterpretation: COMPONENT_TYPES[shape.biasInterpretation],
  resultType: COMPONENT_TYPES[shape.result],
  transpose: shape.transpose,
});

export const vectorCommands: Handlers = {
  vkGetPhysicalDeviceCooperativeVectorPropertiesNV: ({ pPropertyCount, pProperties }, { description }) =>
    enumerate(pPropertyCount, pProperties, description.vectorShapes.map(vectorProperties)),

  vkConvertCooperativeVectorMatrixNV({ pInfo }) {
    const { srcData, dstData, pDstSize } = pInfo;
    const conversion = new Conversion(pInfo);
    const destination = dstData.hostAddress;
    if (destination && pDstSize.given < conversion.to.bytes) return Vk.INCOMPLETE;
    pDstSize.set(conversion.to.bytes);
    if (!destination) return Vk.SUCCESS;
    const converted = new Uint8Array(conversion.to.bytes);
    conversion.run(srcData.hostAddress, converted);
    for (const line of conversion.to.linesIn(converted)) destination.setBytes(line, line.byteOffset);
    return Vk.SUCCESS;
  },

  vkCmdConvertCooperativeVectorMatrixNV({ pInfos }, state) {
    const { client } = state.device;
    for (const info of pInfos) {
      const conversion = new Conversion(info);
      const source = bytesOf(rangeAt(client, info.srcData.deviceAddress, conversion.from.bytes));
      const destination = bytesOf(rangeAt(client, info.dstData.deviceAddress, conversion.to.bytes));
      conversion.run(source, destination);
      for (const line of conversion.from.linesIn(source)) state.reads(line);
      for (const line of conversion.to.linesIn(destination)) state.writes(line);
    }
  },
};
