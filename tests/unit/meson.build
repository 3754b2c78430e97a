zimg_dep = dependency('zimg', required: false)
avutil_dep = dependency('libavutil', required: get_option('libav'), include_type: 'system')

executable(
  'pixfuse-unit',
  'conversion.cpp',
  'formats.cpp',
  'properties.cpp',
  'random_config.cpp',
  'resampling.cpp',
  cpp_args: [
    '-DHAVE_ZIMG=@0@'.format(zimg_dep.found().to_int()),
    '-DHAVE_LIBAVUTIL=@0@'.format(avutil_dep.found().to_int()),
  ],
  dependencies: [harness_dep, zimg_dep, avutil_dep],
  # The time goes in the library and the reference, so optimising the tests would only slow the build.
  override_options: ['optimization=0'],
)
