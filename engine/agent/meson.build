agent_lib = static_library(
  'drt-agent',
  'array.c',
  'clock.c',
  'config.c',
  'connection.c',
  'frames.c',
  'intern.c',
  'links.c',
  'map.c',
  'packet.c',
  'pump.c',
  'recording.c',
  'snapshot.c',
  'spans.c',
  'stream.c',
  'submission.c',
  'tree.c',
  'worker.c',
  dependencies: [wire_dep, threads_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
agent_dep = declare_dependency(link_with: agent_lib, dependencies: [wire_dep, threads_dep])

install_headers('drawtime.h')
