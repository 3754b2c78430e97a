foreach name, headers : {'binary': '1.0', 'source': '../../include'}
  released = executable(
    'released-' + name,
    'program.c',
    'program_cpp.cpp',
    c_args: '-DTEST_NAME="@0@"'.format(name),
    include_directories: headers,
    link_with: pixfuse,
    dependencies: [ffnvcodec_dep, dl_dep],
  )
  test('released-' + name, released, suite: 'unit', kwargs: as_test)
endforeach
