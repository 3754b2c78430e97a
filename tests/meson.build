# The double-precision reference. bench/ uses it too.
reference_dep = declare_dependency(
  link_with: static_library(
    'reference',
    'reference/batch.cpp',
    'reference/colour.cpp',
    'reference/compare.cpp',
    'reference/deband.cpp',
    'reference/deinterlace.cpp',
    'reference/grading.cpp',
    'reference/job.cpp',
    'reference/layout.cpp',
    'reference/overlay.cpp',
    'reference/reference.cpp',
    'reference/resample.cpp',
    'reference/samples.cpp',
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

# `meson test` runs on the emulator, and with --setup=gpu on the GPU. Every test prints one line for each of its cases,
# which --verbose shows. The test that is named after its suite takes patterns: meson test unit --test-args 'jobs.*'
if is_variable('emulator')
  on_emulator = environment({'PIXFUSE_DEVICE': 'emulator', 'PIXFUSE_EMULATOR_STRICT': '1'})
  on_emulator.prepend('LD_LIBRARY_PATH', meson.project_build_root() / 'emulator')
  add_test_setup('emulator', env: on_emulator, exclude_suites: 'quick', is_default: true)
endif
add_test_setup('gpu', env: {'PIXFUSE_DEVICE': 'gpu'}, exclude_suites: 'quick')

libav_deps = []
foreach name : ['libavfilter', 'libavformat', 'libavcodec', 'libavutil']
  libav_deps += dependency(name, required: get_option('libav'), include_type: 'system', disabler: true)
endforeach
has_ffmpeg = not is_disabler(libav_deps[0])

test_env = {
  'PIXFUSE_BUILD': meson.project_build_root(),
  'MALLOC_PERTURB_': '0', # it would touch every page of the largest pictures
  'GLIBC_TUNABLES': 'glibc.malloc.tcache_count=0', # blocks in that cache would count as in use
}
if has_ffmpeg
  prefix = libav_deps[0].get_variable('prefix')
  test_env += {'FFMPEG_PREFIX': prefix, 'FFMPEG': prefix / 'bin/ffmpeg', 'FFPROBE': prefix / 'bin/ffprobe'}
endif
# Each test uses every core itself.
test_options = {'env': test_env, 'workdir': meson.project_source_root(), 'is_parallel': false, 'timeout': 0}
test_needs = [pixfuse, get_variable('emulator', [])]
as_test = test_options + {'depends': test_needs}

subdir('unit')
subdir('released')
subdir('cursor')
subdir('lavfi')
subdir('ptx')

test('python', find_program('python/run'), suite: 'python', kwargs: as_test)
test('packaging', find_program('packaging/run'), suite: 'packaging', kwargs: as_test)
if has_ffmpeg
  test('patches', find_program('patches/run'), suite: 'patches', kwargs: as_test)
endif
