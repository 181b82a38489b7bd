if not has_32_bit_agent
  subdir_done()
endif

shared_module(
  'drawtime-opencl',
  wire_sources + counters_sources + agent_sources + opencl_sources,
  c_args: i386_args,
  link_args: ['-m32', '-Wl,-z,defs', '-Wl,--gc-sections'] + agent_link_args,
  include_directories: root_inc,
  dependencies: [threads_dep, opencl_headers_dep],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: agent_dir / 'i386',
)
