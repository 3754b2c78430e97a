bench = executable(
  'pixfuse-bench',
  'cases.cpp',
  'chain.cpp',
  'floor.cpp',
  'grading.cpp',
  'ladder.cpp',
  'main.cpp',
  'moving.cpp',
  'npp.cpp',
  'overheads.cpp',
  'table.cpp',
  'throughput.cpp',
  'timing.cpp',
  dependencies: [lavfi_dep, reference_dep, dependency('threads')],
)
test('bench', find_program('../tests/bench/run'), suite: 'bench', depends: [bench, test_needs], kwargs: test_options)
