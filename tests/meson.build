# The double-precision reference. bench/ uses it too.
reference_dep = declare_dependency(
  link_with: static_library(
    'reference',
    'reference/colour.cpp',
    'reference/compare.cpp',
    'reference/job.cpp',
    'reference/layout.cpp',
    'reference/reference.cpp',
    'reference/resample.cpp',
    'reference/sensors.cpp',
    include_directories: root_inc,
  ),
  include_directories: root_inc,
)

# main(), checks, the driver and pictures with guard bytes.
harness_needs = [reference_dep, pixfuse_dep, ffnvcodec_dep, threads_dep, dl_dep]
harness_dep = declare_dependency(
  link_with: static_library(
    'harness',
    'harness/device.cpp',
    'harness/faults.cpp',
    'harness/harness.cpp',
    'harness/picture.cpp',
    dependencies: harness_needs,
  ),
  dependencies: harness_needs,
)

subdir('unit')
subdir('lavfi')
subdir('ptx')
subdir('cursor')
