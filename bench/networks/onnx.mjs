// Two small networks in ONNX Runtime Web, with seeded weights. Their models are built here, with the protocol
// buffers that the library itself depends on.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { weightSource } from './weights.mjs';

const folder = dirname(createRequire(import.meta.url).resolve('onnxruntime-web'));
const { Writer } = createRequire(join(folder, '/'))('protobufjs/minimal');

/** A message from pairs of a field's number in onnx.proto and its value. An array repeats the field. */
function message(...fields) {
  const writer = Writer.create();
  for (const [number, values] of fields)
    for (const value of [values].flat()) {
      if (typeof value === 'number') writer.uint32(number << 3).int64(value);
      else writer.uint32((number << 3) | 2).bytes(Buffer.from(value));
    }
  return writer.finish();
}

const ELEMENT_TYPES = { Float32Array: 1, BigInt64Array: 7 };
const ATTRIBUTE_TYPES = { int: 2, ints: 7 };

function attribute([name, value]) {
  const [field, type] = Array.isArray(value) ? [8, ATTRIBUTE_TYPES.ints] : [3, ATTRIBUTE_TYPES.int];
  return message([1, name], [field, value], [20, type]);
}

function valueInfo(name, shape) {
  const dimensions = shape ? [[2, message([1, shape.map((length) => message([1, length]))])]] : [];
  return message([1, name], [2, message([1, message([1, ELEMENT_TYPES.Float32Array], ...dimensions)])]);
}

/** Its methods give the name of the value that they add. */
class Graph {
  nodes = [];
  constants = [];
  next = weightSource();

  constant(data, shape = [data.length]) {
    const name = `constant${this.constants.length}`;
    this.constants.push(message([1, shape], [2, ELEMENT_TYPES[data.constructor.name]], [8, name], [9, data.buffer]));
    return name;
  }

  weights(shape, fanIn) {
    return this.constant(this.next(shape, fanIn), shape);
  }

  op(type, inputs, attributes = {}) {
    const name = `${type}${this.nodes.length}`;
    this.nodes.push(
      message([1, inputs], [2, name], [3, name], [4, type], [5, Object.entries(attributes).map(attribute)]),
    );
    return name;
  }

  model(shape, output) {
    const ends = [
      [11, valueInfo('input', shape)],
      [12, valueInfo(output)],
    ];
    return message(
      [1, 9],
      [7, message([1, this.nodes], [2, 'network'], [5, this.constants], ...ends)],
      [8, message([2, 20])],
    );
  }
}

/** The layers of the network of this name in tfjs.mjs. */
function convolutional(g) {
  const [side, width] = [64, 32];
  const convolution = (x, size, from, to, { stride = 1, group = 1 } = {}) => {
    const inputs = [x, g.weights([to, from / group, size, size], (size * size * from) / group), g.weights([to], 100)];
    return g.op('Relu', [g.op('Conv', inputs, { strides: [stride, stride], pads: Array(4).fill(size >> 1), group })]);
  };
  const residual = (x, n) => g.op('Add', [x, convolution(convolution(x, 3, n, n), 3, n, n)]);
  const separable = (x, n) => convolution(convolution(x, 3, n, n, { group: n }), 1, n, 2 * n);
  const fine = separable(residual(convolution('input', 3, 3, width, { stride: 2 }), width), width);
  const pooled = g.op('MaxPool', [fine], { kernel_shape: [2, 2], strides: [2, 2] });
  const features = g.op('Flatten', [g.op('GlobalAveragePool', [separable(residual(pooled, 2 * width), 2 * width)])]);
  const scores = g.op('MatMul', [features, g.weights([4 * width, 100], 4 * width)]);
  return [[1, 3, side, side], g.op('Softmax', [scores])];
}

function transformer(g) {
  const [tokens, width, heads] = [128, 128, 4];
  const dense = (x, from = width, to = width) =>
    g.op('Add', [g.op('MatMul', [x, g.weights([from, to], from)]), g.weights([to], 100)]);
  const normalised = (x) => g.op('LayerNormalization', [x, g.weights([width]), g.weights([width], 100)]);
  const reshaped = (x, ...shape) => g.op('Reshape', [x, g.constant(BigInt64Array.from(shape, BigInt))]);
  const byHead = (x, perm = [1, 0, 2]) => g.op('Transpose', [reshaped(dense(x), tokens, heads, -1)], { perm });
  const attend = (x) => {
    const scores = g.op('MatMul', [byHead(x), byHead(x, [1, 2, 0])]);
    const scaled = g.op('Mul', [scores, g.constant(Float32Array.of((width / heads) ** -0.5))]);
    const mixed = g.op('MatMul', [g.op('Softmax', [scaled]), byHead(x)]);
    return dense(reshaped(g.op('Transpose', [mixed], { perm: [1, 0, 2] }), tokens, width));
  };
  const x = g.op('Add', ['input', attend(normalised('input'))]);
  const hidden = g.op('Gelu', [dense(normalised(x), width, 4 * width)]);
  return [[tokens, width], g.op('Add', [x, dense(hidden, 4 * width, width)])];
}

const NETWORKS = { convolutional, transformer };

// The library is given its WebAssembly below, and must ask no host for anything.
globalThis.fetch = (url) => Promise.reject(new Error(`ONNX Runtime Web tried to fetch ${url}`));
// Under Node, the package's own entry point has no WebGPU provider, so this takes the one for browsers.
const ort = await import(pathToFileURL(join(folder, 'ort.webgpu.bundle.min.mjs')));
ort.env.wasm.wasmBinary = readFileSync(join(folder, 'ort-wasm-simd-threaded.asyncify.wasm'));
ort.env.wasm.numThreads = 1;

/** Gives a function that runs the network on WebGPU, or else on the library's own Wasm provider. */
export async function load(name, isOnWebGpu) {
  const graph = new Graph();
  const [shape, output] = NETWORKS[name](graph);
  const executionProviders = [isOnWebGpu ? 'webgpu' : 'wasm'];
  const session = await ort.InferenceSession.create(graph.model(shape, output), { executionProviders });
  const input = new ort.Tensor(graph.next(shape), shape);
  return async () => ({ output: (await session.run({ input }))[output].data });
}
