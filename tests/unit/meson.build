zimg_dep = dependency('zimg', required: false)
png_dep = dependency('libpng', required: false, include_type: 'system')
avutil_dep = dependency('libavutil', required: get_option('libav'), include_type: 'system')

unit = executable(
  'pixfuse-unit',
  'batch.cpp',
  'batch_api.cpp',
  'batch_pixels.cpp',
  'colour.cpp',
  'column.cpp',
  'conversion.cpp',
  'converters.cpp',
  'cpp_header.cpp',
  'deband.cpp',
  'deinterlacing.cpp',
  'device_weights.cpp',
  'dolby_vision.cpp',
  'faults.cpp',
  'formats.cpp',
  'gamut_edge.cpp',
  'geometry.cpp',
  'instruments.cpp',
  'jobs.cpp',
  'kernels.cpp',
  'large.cpp',
  'light.cpp',
  'lut.cpp',
  'non_finite.cpp',
  'overlay_api.cpp',
  'overlay_pixels.cpp',
  'plans.cpp',
  'properties.cpp',
  'random_config.cpp',
  'refusals.cpp',
  'resampling.cpp',
  'sensors.cpp',
  'tags.cpp',
  'threads.cpp',
  'tone.cpp',
  'transfers.cpp',
  'two_launches.cpp',
  'values.cpp',
  'zimg.cpp',
  cpp_args: [
    '-DHAVE_ZIMG=@0@'.format(zimg_dep.found().to_int()),
    '-DHAVE_PNG=@0@'.format(png_dep.found().to_int()),
    '-DHAVE_LIBAVUTIL=@0@'.format(avutil_dep.found().to_int()),
  ],
  dependencies: [harness_dep, zimg_dep, png_dep, avutil_dep],
  # The time goes in the library and the reference, so optimising the tests would only slow the build.
  override_options: ['optimization=0'],
)
test('unit', unit, suite: 'unit', kwargs: as_test)
test('public-surface', find_program('public-surface'), suite: 'unit', kwargs: as_test)
test('quick', unit, args: '--quick', suite: 'quick', kwargs: as_test)
