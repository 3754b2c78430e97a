project(
  'pixfuse',
  'c',
  'cpp',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 0.63',
  default_options: ['cpp_std=c++20', 'c_std=c11', 'buildtype=debugoptimized', 'warning_level=2', 'default_library=both'],
)

cpp = meson.get_compiler('cpp')
root_inc = include_directories('.', 'include')
ffnvcodec_dep = dependency('ffnvcodec', version: '>= 12.1.14.0', include_type: 'system', required: not get_option('python'))
if not ffnvcodec_dep.found() # pip's users have no step of their own in which to fetch them
  fetched = run_command('scripts/nv-codec-headers', check: true).stdout().strip()
  ffnvcodec_dep = declare_dependency(compile_args: ['-isystem', fetched / '../../include'])
endif
threads_dep = dependency('threads')
dl_dep = cpp.find_library('dl', required: false)

# Contraction would make tables and pixels depend on the compiler and the CPU.
add_project_arguments('-ffp-contract=off', language: ['c', 'cpp'])

subdir('ptx')
subdir('core')

# A target of its own, so that pixfuse.pc does not ask the library's users for nv-codec-headers.
internals = static_library(
  'internals',
  core_sources,
  ptx_sources,
  include_directories: root_inc,
  cpp_args: ['-DPIXFUSE_VERSION="@0@"'.format(meson.project_version()), '-DPIXFUSE_BUILDING_DLL',
             '-DPIXFUSE_NVCC=@0@'.format(use_nvcc.to_int())],
  dependencies: [ffnvcodec_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

version_script = meson.current_source_dir() / 'include/pixfuse.map'
pixfuse = library(
  'pixfuse',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: [threads_dep, dl_dep],
  link_language: 'cpp',
  link_args: host_machine.system() == 'linux' ? ['-Wl,--version-script=' + version_script] : [],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
pixfuse_dep = declare_dependency(link_with: pixfuse, include_directories: 'include')
meson.override_dependency('pixfuse', pixfuse_dep)

install_headers('include/pixfuse.h', 'include/pixfuse.hpp')
# FFmpeg reads Libs.private only on request, and must link with the C++ driver either way.
import('pkgconfig').generate(
  pixfuse,
  description: 'Converts and scales pictures in CUDA device memory',
  libraries: ['-lstdc++', '-lm'],
)
subdir('cmake')

if get_option('emulator').require(host_machine.system() == 'linux').allowed()
  subdir('emulator')
endif
if get_option('python')
  subdir('python')
endif
if get_option('tests') and not meson.is_subproject()
  subdir('tests')
  subdir('examples')
  subdir('bench')
endif
