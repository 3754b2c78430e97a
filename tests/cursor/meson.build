cursor = executable(
  'pixfuse-cursor',
  'api.cpp',
  'blend.cpp',
  'reference.cpp',
  'scene.cpp',
  dependencies: harness_dep,
  override_options: ['optimization=1'],
)
test('cursor', cursor, suite: 'cursor', kwargs: as_test)
if has_ffmpeg
  test('cursor-fuzz', find_program('fuzz'), suite: 'cursor', kwargs: as_test)
endif
