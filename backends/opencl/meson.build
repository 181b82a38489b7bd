opencl_headers_dep = declare_dependency(
  dependencies: dependency('OpenCL-Headers', include_type: 'system'),
  compile_args: ['-DCL_TARGET_OPENCL_VERSION=300'],
)

opencl_sources = files(
  'commands.c',
  'context.c',
  'dependencies.c',
  'device.c',
  'enqueue.c',
  'events.c',
  'execution.c',
  'extensions.c',
  'kernels.c',
  'layer.c',
  'memory.c',
  'programs.c',
  'queue.c',
  'resources.c',
  'transfers.c',
)
opencl_agent = shared_module(
  'drawtime-opencl',
  opencl_sources,
  dependencies: [agent_dep, opencl_headers_dep],
  link_args: agent_link_args,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: agent_dir,
)

opencl_checkup = executable(
  'drawtime-opencl-checkup',
  'checkup.c',
  include_directories: root_inc,
  dependencies: opencl_headers_dep,
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)
