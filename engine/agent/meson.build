agent_sources = files(
  'api.c',
  'array.c',
  'attachments.c',
  'build.c',
  'clock.c',
  'compiles.c',
  'config.c',
  'connection.c',
  'counting.c',
  'delivery.c',
  'detail.c',
  'door.c',
  'frames.c',
  'intake.c',
  'intern.c',
  'inventory.c',
  'lanes.c',
  'ledger.c',
  'library.c',
  'links.c',
  'map.c',
  'names.c',
  'overhead.c',
  'pacer.c',
  'packet.c',
  'probe.c',
  'profiler.c',
  'pump.c',
  'reader.c',
  'recording.c',
  'shelf.c',
  'snapshot.c',
  'socket.c',
  'spans.c',
  'statistics.c',
  'stream.c',
  'submission.c',
  'tally.c',
  'text.c',
  'thread-times.c',
  'thread.c',
  'tree.c',
  'worker.c',
)
agent_lib = static_library(
  'drt-agent',
  agent_sources,
  dependencies: [wire_dep, counters_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
agent_dep = declare_dependency(link_with: agent_lib, dependencies: [wire_dep, counters_dep, threads_dep])

# For the generators of hooks.
codegen_py = files('codegen.py')
codegen_env = {'PYTHONPATH': meson.current_source_dir()}

# As a program sees it: <drawtime.h>, and nothing to link.
api_dep = declare_dependency(include_directories: 'include')
install_headers('include/drawtime.h')
import('pkgconfig').generate(
  name: 'Drawtime',
  filebase: 'drawtime',
  description: 'Read GPU times and counters from inside a program',
  install_dir: get_option('datadir') / 'pkgconfig',
)
