# For find_package(pixfuse). Its paths are relative, so that an installed tree can be moved.
cmake_dir = get_option('libdir') / 'cmake/pixfuse'
to_prefix = ''
foreach _ : cmake_dir.split('/')
  to_prefix += '../'
endforeach
cmake_values = {
  'INCLUDE_DIR': import('fs').is_absolute(cmake_dir) ? get_option('prefix') / get_option('includedir')
                 : '${CMAKE_CURRENT_LIST_DIR}' / to_prefix / get_option('includedir'),
  'VERSION': meson.project_version(),
  'MAJOR': meson.project_version().split('.')[0],
}
foreach name : ['pixfuse-config.cmake', 'pixfuse-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, format: 'cmake@', install_dir: cmake_dir)
endforeach
