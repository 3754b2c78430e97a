# A libcuda.so.1 that runs the kernels on the CPU. Choose it with LD_LIBRARY_PATH; control.h lists its switches.
emulator = shared_library(
  'cuda',
  'control.cpp',
  'copies.cpp',
  'devices.cpp',
  'errors.cpp',
  'kernels.cpp',
  'kernels_convert.cpp',
  'kernels_deinterlace.cpp',
  'kernels_layer.cpp',
  'kernels_matrix.cpp',
  'kernels_scene.cpp',
  'kernels_staged.cpp',
  'kernels_tile.cpp',
  'launch.cpp',
  'memory.cpp',
  'modules.cpp',
  'state.cpp',
  'streams.cpp',
  soversion: '1',
  include_directories: root_inc,
  dependencies: [ffnvcodec_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  # Kernels read thread-local state at every access.
  cpp_args: ['-ftls-model=initial-exec'],
  # Stays loaded after dlclose, to keep its counts and to report leaks at exit.
  link_args: ['-Wl,-z,nodelete'],
)
