examples = [executable('convert', 'convert.c', dependencies: [pixfuse_dep, ffnvcodec_dep, dl_dep])]

nvcc = find_program('nvcc', required: false, dirs: '/usr/local/cuda/bin')
plain_native_build = get_option('b_sanitize') == 'none' and not meson.is_cross_build()
if nvcc.found() and plain_native_build and host_machine.system() == 'linux'
  examples += custom_target(
    'runtime',
    input: 'runtime.cu',
    output: 'runtime',
    command: [nvcc, '-I' + meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@', '-Xlinker', pixfuse,
              '-Xlinker', '-rpath=$ORIGIN/..'],
    depend_files: ['../include/pixfuse.h', '../include/pixfuse.hpp'],
    build_by_default: true,
  )
endif

test('examples', find_program('../tests/examples/run'), suite: 'examples', depends: [examples, test_needs], kwargs: test_options)

# The fate suite runs these.
libav_examples = [
  executable('cursor_libavfilter', 'cursor_libavfilter.c', dependencies: libav_deps),
  executable('scale_libavfilter', 'scale_libavfilter.c', dependencies: libav_deps),
]
test('fate', find_program('../tests/fate/run'), suite: 'fate', depends: [libav_examples, test_needs], kwargs: test_options)
