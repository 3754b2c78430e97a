executable(
  'pixfuse-bench',
  'cases.cpp',
  'ladder.cpp',
  'main.cpp',
  'npp.cpp',
  'overheads.cpp',
  'table.cpp',
  'throughput.cpp',
  'timing.cpp',
  dependencies: [lavfi_dep, reference_dep],
)
