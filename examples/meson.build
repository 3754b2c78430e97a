executable('convert', 'convert.c', dependencies: [pixfuse_dep, ffnvcodec_dep, dl_dep])

nvcc = find_program('nvcc', required: false, dirs: '/usr/local/cuda/bin')
plain_native_build = get_option('b_sanitize') == 'none' and not meson.is_cross_build()
if nvcc.found() and plain_native_build and host_machine.system() == 'linux'
  custom_target(
    'runtime',
    input: 'runtime.cu',
    output: 'runtime',
    command: [nvcc, '-I' + meson.project_source_root() / 'include', '@INPUT@', '-o', '@OUTPUT@', '-Xlinker', pixfuse,
              '-Xlinker', '-rpath=$ORIGIN/..'],
    depend_files: ['../include/pixfuse.h', '../include/pixfuse.hpp'],
    build_by_default: true,
  )
endif

executable('cursor_libavfilter', 'cursor_libavfilter.c', dependencies: libav_deps)
