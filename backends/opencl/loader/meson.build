opencl_forwards = custom_target(
  input: 'forward.py',
  output: 'forwards.c',
  command: [
    find_program('python3'),
    '@INPUT@',
    cc.cmd_array(),
    ['-I', meson.project_source_root(), '-I', opencl_headers.get_variable('includedir')],
    opencl_version_arg,
  ],
  capture: true,
  depend_files: 'loader.h',
)

shared_library(
  'OpenCL',
  'loader.c',
  opencl_forwards,
  soversion: 1,
  include_directories: root_inc,
  dependencies: [opencl_headers_dep, threads_dep],
  link_args: agent_link_args + ['-Wl,-z,nodelete', '-Wl,--version-script=' + meson.current_source_dir() / 'versions.map'],
  link_depends: 'versions.map',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: agent_dir / 'loader',
)
