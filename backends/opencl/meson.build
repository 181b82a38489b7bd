opencl_headers = dependency('OpenCL-Headers', include_type: 'system')
opencl_version_arg = '-DCL_TARGET_OPENCL_VERSION=300'
opencl_headers_dep = declare_dependency(dependencies: opencl_headers, compile_args: opencl_version_arg)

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

subdir('i386')
subdir('loader')
