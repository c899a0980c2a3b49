// Instances, and what their one physical device says of itself.
import type { MatrixShape } from '../../../job/profiles/matrices.js';
import { INSTANCE_EXTENSIONS, namesIn } from '../description/extensions.js';
import type { DeviceDescription } from '../description/index.js';
import { apiVersion } from '../description/properties.js';
import { COMPONENT_TYPES, SCOPES } from '../description/shapes.js';
import { EXTENSIONS, type Fields, Vk, type VkInstanceCreateInfo } from '../generated/api.js';
import { LOADER_MAGIC, VulkanObject } from '../wire/handles.js';
import { rowsOf } from '../wire/layouts.js';
import type { Client } from './client.js';
import { enumerate } from './enumerate.js';
import { type Handlers, nothing } from './handlers.js';
import { MEMORY_TYPES } from './memory.js';
import { QUEUE_FAMILIES } from './queues.js';

export class PhysicalDevice extends VulkanObject {
  override readonly slotValue = LOADER_MAGIC;

  /** The program uses no newer version of Vulkan than `askedVersion`. */
  constructor(readonly askedVersion: number) {
    super();
  }
}

export class Instance extends VulkanObject {
  override readonly slotValue = LOADER_MAGIC;
  readonly physicalDevice: PhysicalDevice;

  constructor({ pApplicationInfo }: VkInstanceCreateInfo) {
    super();
    this.physicalDevice = new PhysicalDevice(pApplicationInfo?.apiVersion || apiVersion(1, 0));
  }

  protected override release(): void {
    this.physicalDevice.destroy();
  }
}

const REVISIONS = new Map(rowsOf(EXTENSIONS).map(([name, revision]) => [name, Number(revision)]));

const extensionsNamed = (names: readonly string[]): Fields[] =>
  names.map((extensionName) => ({ extensionName, specVersion: REVISIONS.get(extensionName) }));

const featuresOf = ({ features }: DeviceDescription): Fields => Object.fromEntries(features.map((name) => [name, 1]));

const memoryPropertiesOf = ({ memory }: Client): Fields => ({
  memoryTypeCount: MEMORY_TYPES.length,
  memoryTypes: MEMORY_TYPES.map((propertyFlags) => ({ propertyFlags })),
  memoryHeapCount: 1,
  memoryHeaps: [{ size: memory.heapBytes, flags: Vk.MEMORY_HEAP_DEVICE_LOCAL_BIT }],
  heapBudget: [memory.heapBytes],
  heapUsage: [memory.usedBytes],
});

/** For the structs of all three extensions. */
const matrixProperties = (shape: MatrixShape & { invocations?: number }): Fields => ({
  ...{ MSize: shape.m, NSize: shape.n, KSize: shape.k },
  ...{ MGranularity: shape.m, NGranularity: shape.n, KGranularity: shape.k },
  ...{ AType: COMPONENT_TYPES[shape.a], BType: COMPONENT_TYPES[shape.b], CType: COMPONENT_TYPES[shape.c] },
  ...{ DType: COMPONENT_TYPES[shape.result], ResultType: COMPONENT_TYPES[shape.result] },
  saturatingAccumulation: shape.saturating,
  scope: SCOPES[shape.scope],
  workgroupInvocations: shape.invocations,
});

/** NVIDIA's first extension is older than saturation and the newer floats. */
const isForNvidia = ({ a, saturating }: MatrixShape): boolean => /^[fiu]\d/.test(a) && !saturating;

export const physicalDeviceCommands: Handlers = {
  vkEnumerateInstanceVersion: ({ pApiVersion }) => pApiVersion.set(apiVersion(1, 4)),
  vkEnumerateInstanceExtensionProperties: ({ pPropertyCount, pProperties }) =>
    enumerate(pPropertyCount, pProperties, extensionsNamed(namesIn(INSTANCE_EXTENSIONS))),
  vkCreateInstance: ({ pCreateInfo, pInstance }) => pInstance.set(new Instance(pCreateInfo)),
  vkDestroyInstance: ({ instance }) => instance?.destroy(),
  vkEnumeratePhysicalDevices: ({ instance, pPhysicalDeviceCount, pPhysicalDevices }) =>
    enumerate(pPhysicalDeviceCount, pPhysicalDevices, [instance.physicalDevice]),
  vkEnumeratePhysicalDeviceGroups: ({ instance, pPhysicalDeviceGroupCount, pPhysicalDeviceGroupProperties }) =>
    enumerate(pPhysicalDeviceGroupCount, pPhysicalDeviceGroupProperties, [
      { physicalDeviceCount: 1, physicalDevices: [instance.physicalDevice] },
    ]),

  vkEnumerateDeviceExtensionProperties: ({ pPropertyCount, pProperties }, { description }) =>
    enumerate(pPropertyCount, pProperties, extensionsNamed(description.extensions)),
  vkGetPhysicalDeviceFeatures: ({ pFeatures }, { description }) => pFeatures.set(featuresOf(description)),
  vkGetPhysicalDeviceFeatures2: ({ pFeatures }, { description }) => pFeatures.set(featuresOf(description)),
  vkGetPhysicalDeviceProperties: ({ pProperties }, { description }) => pProperties.set(description.properties),
  vkGetPhysicalDeviceProperties2: ({ pProperties }, { description }) => pProperties.set(description.properties),
  vkGetPhysicalDeviceMemoryProperties: ({ pMemoryProperties }, client) =>
    pMemoryProperties.set(memoryPropertiesOf(client)),
  vkGetPhysicalDeviceMemoryProperties2: ({ pMemoryProperties }, client) =>
    pMemoryProperties.set(memoryPropertiesOf(client)),
  vkGetPhysicalDeviceQueueFamilyProperties: ({ pQueueFamilyPropertyCount, pQueueFamilyProperties }) =>
    enumerate(pQueueFamilyPropertyCount, pQueueFamilyProperties, QUEUE_FAMILIES),
  vkGetPhysicalDeviceQueueFamilyProperties2: ({ pQueueFamilyPropertyCount, pQueueFamilyProperties }) =>
    enumerate(pQueueFamilyPropertyCount, pQueueFamilyProperties, QUEUE_FAMILIES),

  vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR: ({ pPropertyCount, pProperties }, { description }) =>
    enumerate(pPropertyCount, pProperties, description.matrixShapes.map(matrixProperties)),
  vkGetPhysicalDeviceCooperativeMatrixPropertiesNV: ({ pPropertyCount, pProperties }, { description }) =>
    enumerate(pPropertyCount, pProperties, description.matrixShapes.filter(isForNvidia).map(matrixProperties)),
  vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV: (args, { description }) =>
    enumerate(args.pPropertyCount, args.pProperties, description.flexibleMatrixShapes.map(matrixProperties)),

  // There is no sparse memory, no sharing with other interfaces, and no tool.
  vkGetPhysicalDeviceSparseImageFormatProperties: ({ pPropertyCount }) => pPropertyCount.set(0),
  vkGetPhysicalDeviceSparseImageFormatProperties2: ({ pPropertyCount }) => pPropertyCount.set(0),
  vkGetPhysicalDeviceExternalBufferProperties: ({ pExternalBufferProperties }) => pExternalBufferProperties.set({}),
  vkGetPhysicalDeviceExternalFenceProperties: ({ pExternalFenceProperties }) => pExternalFenceProperties.set({}),
  vkGetPhysicalDeviceExternalSemaphoreProperties: (args) => args.pExternalSemaphoreProperties.set({}),
  vkGetPhysicalDeviceToolProperties: ({ pToolCount }) => pToolCount.set(0),
  vkCmdSetDeviceMask: nothing,
};
