# The planner and the specialiser are not part of the shared library's interface.
samples_dep = declare_dependency(
  link_with: [
    static_library('samples', 'samples.cpp', include_directories: root_inc, dependencies: ffnvcodec_dep),
    internals,
  ],
  include_directories: root_inc,
  dependencies: [ffnvcodec_dep, threads_dep, dl_dep],
)

samples = executable('ptx-samples', 'write_samples.cpp', dependencies: samples_dep)

ptx_tests = executable(
  'pixfuse-ptx',
  'differential.cpp',
  'random_kernel.cpp',
  'row_registers.cpp',
  'specialise.cpp',
  link_with: static_library('interpreter', 'interpreter.cpp', 'listing.cpp', include_directories: root_inc),
  dependencies: [samples_dep, harness_dep],
  # The time goes in the interpreter and the library.
  override_options: ['optimization=0'],
)
test('ptx', find_program('run'), suite: 'ptx', depends: [samples, ptx_tests, test_needs], kwargs: test_options)
