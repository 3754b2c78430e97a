executable(
  'pixfuse-cursor',
  'api.cpp',
  'blend.cpp',
  'reference.cpp',
  'scene.cpp',
  dependencies: harness_dep,
  override_options: ['optimization=1'],
)
