# Each module: its name, which is also its kernel's; its source in cuda/kernels/; the oldest chip it runs on; its macros.
# emulator/kernels.cpp knows what the suffixes mean.
modules = [
  {'name': 'batch', 'source': 'batch.cu', 'sm': 61, 'macros': []},
  {'name': 'column', 'source': 'column.cu', 'sm': 61, 'macros': []},
  {'name': 'convert', 'source': 'convert.cu', 'sm': 61, 'macros': []},
  {'name': 'deband', 'source': 'deband.cu', 'sm': 61, 'macros': []},
  {'name': 'deinterlace', 'source': 'deinterlace.cu', 'sm': 61, 'macros': []},
  {'name': 'layer', 'source': 'layer.cu', 'sm': 61, 'macros': []},
  {'name': 'scene', 'source': 'scene.cu', 'sm': 61, 'macros': []},
  {'name': 'tile', 'source': 'tile.cu', 'sm': 61, 'macros': []},
  {'name': 'matrix', 'source': 'matrix.cu', 'sm': 80, 'macros': []},
  {'name': 'matrix_sm75', 'source': 'matrix.cu', 'sm': 75, 'macros': []},
  {'name': 'matrix_dp4a', 'source': 'matrix.cu', 'sm': 61, 'macros': ['-DTENSOR_CORES=0']},
  {'name': 'staged', 'source': 'staged.cu', 'sm': 80, 'macros': []},
  {'name': 'staged_sm75', 'source': 'staged.cu', 'sm': 75, 'macros': []},
  {'name': 'staged_dp4a', 'source': 'staged.cu', 'sm': 61, 'macros': ['-DTENSOR_CORES=0']},
]

# The first PTX version with all that a module uses on that chip.
ptx_versions = {'61': '63', '75': '65', '80': '70'}

use_nvcc = get_option('ptx_compiler') == 'nvcc'
ptx_compiler = find_program(use_nvcc ? 'nvcc' : 'clang++', native: true)
ptx_files = []
foreach module : modules
  if use_nvcc
    # CUDA 13 starts at sm_75.
    flags = ['-ptx', '-arch=compute_@0@'.format(module['sm'] < 75 ? 75 : module['sm']), '-fmad=false', '--jump-table-density=101']
    flags += '--expt-relaxed-constexpr' # for the functions that cuda/abi shares with the host
  else
    flags = [
      '-x', 'cuda', '-S', '--cuda-device-only', '-nocudainc', '-nocudalib', '--cuda-path=/nonexistent',
      '--cuda-gpu-arch=sm_@0@'.format(module['sm']),
      '-Xclang', '-target-feature', '-Xclang', '+ptx' + ptx_versions[module['sm'].to_string()],
      '-O2', '-ffp-contract=off', '-fno-vectorize', '-fno-slp-vectorize', '-fno-jump-tables', '-Wall', '-Wextra',
      # Constants reach the driver as constants only if everything is inlined.
      '-mllvm', '-inline-threshold=1000000', '-mllvm', '-pragma-unroll-threshold=1000000',
      # Merged stores would index arrays by address, and so put them on the stack.
      '-mllvm', '-sink-common-insts=false',
      # Loops that are not marked are left for the driver, which knows their counts.
      '-mllvm', '-unroll-runtime=false',
    ] + (get_option('werror') ? ['-Werror'] : [])
  endif
  ptx_files += custom_target(
    module['name'] + '.ptx',
    input: '../cuda/kernels' / module['source'],
    output: module['name'] + '.ptx',
    depfile: module['name'] + '.d',
    command: [
      ptx_compiler, flags, '-std=c++20', '-I' + meson.project_source_root(), '-DNAME=' + module['name'],
      module['macros'], '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@',
    ],
  )
endforeach

ptx_sources = [
  files('directives.cpp', 'module.cpp', 'opcode.cpp', 'program.cpp', 'prune.cpp', 'registers.cpp', 'specialise.cpp'),
  custom_target(
    'embedded.cpp',
    input: ptx_files,
    output: 'embedded.cpp',
    command: [find_program('embed.py'), '@OUTPUT@', '@INPUT@'],
  ),
]
