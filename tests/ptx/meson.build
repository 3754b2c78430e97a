# The planner is not part of the shared library's interface.
executable(
  'ptx-samples',
  'samples.cpp',
  link_with: internals,
  include_directories: root_inc,
  dependencies: [ffnvcodec_dep, threads_dep, dl_dep],
)
