/** Sizes past which input is refused. docs/limits.md explains each one. */
export const enum Limit {
  SourceLength = 64_000_000,
  // Just under the longest string that V8 can make.
  ListingLength = 500_000_000,
  IncludeDepth = 100,
  Includes = 20_000,
  MacroNesting = 200,
  // Few enough to be read and checked in a second or two.
  SourceTokens = 2_000_000,
  ExpandedTokens = 1_000_000,
  TokenLength = 1024,
  ExpressionNesting = 256,
  // With the branches inside an expression, this stays under the 1,023 levels that SPIR-V allows.
  StatementNesting = 750,
  TypeNesting = 64,
  // In a module, where arrays of arrays have no limit of their own.
  ModuleTypeNesting = 1000,
  // Types share parts, so a small module can describe a vast tree.
  ReflectedMembers = 1_000_000,
  // Groups multiply, so that a small module could apply decorations without end.
  GroupDecorations = 4_000_000,
  Parameters = 255,
  // Copies of functions, one for each variable that a pointer argument leads into.
  FunctionInstances = 20_000,
  InstanceCharacters = 2_000_000,
  Overloads = 1000,
  StructMembers = 16_383,
  SwitchCases = 16_383,
  // What fits in one instruction, after its opcode, type and result.
  CompositeParts = 65_532,
  // Before SPIR-V 1.4, a struct is copied to and from a buffer part by part.
  CopiedParts = 1_000_000,
  // The columns of all operations on matrices, and the parts of all structs and arrays that are compared whole.
  SplitParts = 250_000,
  BlockBytes = 0xffff_ffff,
  IdBound = 4_194_303,
  // A compile would run out of a heap of 1 GB before it reached the bound.
  EmittedIds = 1_500_000,
  Diagnostics = 1000,
  KernelOperations = 1_000_000,
  // A SPIR-V construct is up to three regions.
  KernelNesting = 1500,
  // Of the calls that the optimiser leaves. Each takes more of the stack than a region does.
  KernelCalls = 128,
  // What every engine for WebAssembly must take, less the parameters and the size of the list of locals.
  WasmFunctionBytes = 7_654_000,
  WasmLocals = 49_990,
  WorkgroupInvocations = 65_536,
  WorkgroupBytes = 1 << 30,
  Threads = 256,
  Workgroups = 0x7fff_ffff,
  BufferBytes = 0x7fff_0000,
  // A table or JSON is held whole while it is read, at many times its size.
  DataTextBytes = 1 << 27,
  TableRows = 1 << 22,
  JsonValues = 1 << 24,
  PrintedBytes = 1 << 24,
  // What a trace keeps once its loops are folded: steps, and the words of their values.
  TraceSteps = 20_000,
  TraceWords = 1 << 22,
  // The checker's records, of shared memory and of buffers each.
  CheckedBytes = 2 ** 32,
  // A record is two words: a count of these, and an access with its invocation.
  CheckedEvents = 0x7fff_ffff,
  CheckedSites = 1 << 30,
  // A vector clock numbers the invocations that release data to other workgroups.
  CheckedReleasers = 1_000_000_000,
}
