if not has_32_bit_agent
  subdir_done()
endif

shared_module(
  'drawtime-opencl',
  wire_sources + counters_sources + agent_sources + opencl_sources,
  include_directories: root_inc,
  dependencies: [threads_dep, opencl_headers_dep],
  kwargs: i386_agent_options,
)
