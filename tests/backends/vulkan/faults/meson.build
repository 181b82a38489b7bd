fault_layer = shared_module(
  'drt-faults',
  'clock.c',
  'display.c',
  'layer.c',
  'performance.c',
  'properties.c',
  'queues.c',
  include_directories: root_inc,
  dependencies: [threads_dep, vulkan_headers_dep],
  gnu_symbol_visibility: 'hidden',
)
configure_file(
  input: 'faults.json',
  output: 'faults.json',
  configuration: {'LIBRARY': fs.name(fault_layer.full_path())},
)
