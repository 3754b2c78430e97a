# The wheel. It calls the library through ctypes, so one build serves every Python.
python = import('python').find_installation(pure: false)
package_dir = python.get_install_dir() / 'pixfuse'

python.install_sources(
  'pixfuse/__init__.py',
  'pixfuse/_arrays.py',
  'pixfuse/_driver.py',
  'pixfuse/_layouts.py',
  'pixfuse/_library.py',
  'pixfuse/_options.py',
  'pixfuse/_pictures.py',
  'pixfuse/_rows.py',
  'pixfuse/_run.py',
  'pixfuse/py.typed',
  subdir: 'pixfuse',
)

# With the C++ runtime inside, it does not depend on which one the interpreter has loaded.
# Meson links -lstdc++ by name, which -static-libstdc++ would not change.
own_runtime = ['-l:libstdc++.a', '-static-libgcc', '-Wl,--exclude-libs,ALL', '-s']
shared_module(
  'pixfuse',
  objects: internals.extract_all_objects(recursive: false),
  dependencies: [threads_dep, dl_dep],
  link_language: 'cpp',
  link_args: own_runtime + ['-Wl,--version-script=' + version_script],
  install: true,
  install_dir: package_dir,
  install_tag: 'python-runtime',
)
shared_module(
  'cuda',
  name_suffix: 'so.1',
  objects: emulator.extract_all_objects(recursive: false),
  dependencies: threads_dep,
  link_language: 'cpp',
  link_args: own_runtime + ['-Wl,-soname,libcuda.so.1', '-Wl,-z,nodelete'],
  install: true,
  install_dir: package_dir / 'emulator',
  install_tag: 'python-runtime',
)
