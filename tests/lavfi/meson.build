# Devices, graphs and pictures on FFmpeg's libraries. bench/ uses them too.
lavfi_needs = [libav_deps, pixfuse_dep, ffnvcodec_dep, threads_dep, dl_dep]
lavfi_dep = declare_dependency(
  link_with: static_library('lavfi', 'device.cpp', 'graph.cpp', 'hdr_metadata.cpp', 'picture.cpp', dependencies: lavfi_needs),
  include_directories: '.',
  dependencies: lavfi_needs,
)

lavfi = executable(
  'pixfuse-lavfi',
  'chain.cpp',
  'cursor.cpp',
  'failures.cpp',
  'fuzz.cpp',
  'hdr.cpp',
  'options.cpp',
  'soak.cpp',
  'streams.cpp',
  'support.cpp',
  'tags.cpp',
  dependencies: [harness_dep, lavfi_dep],
  export_dynamic: true,
  override_options: ['optimization=0'],
)
test('lavfi', lavfi, suite: 'lavfi', kwargs: as_test)
