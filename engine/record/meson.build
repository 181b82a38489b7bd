# By this, a program knows that it runs in a build tree.
configure_file(output: 'build-tree.stamp', configuration: configuration_data())

record_deps = [glib_dep, wire_dep, counters_dep, session_dep, m_dep]
record_lib = static_library(
  'drt-record',
  'agents.c',
  'backends.c',
  'capture.c',
  'checker.c',
  'clock-keeper.c',
  'common-counters.c',
  'connection.c',
  'counter-checker.c',
  'decoder.c',
  'error.c',
  'gpu.c',
  'launch.c',
  'library.c',
  'listener.c',
  'mailbox.c',
  'meter.c',
  'meters.c',
  'near-matches.c',
  'output.c',
  'paths.c',
  'probe.c',
  'process-source.c',
  'program.c',
  'recorder.c',
  'sampler.c',
  'sink.c',
  'source-set.c',
  'spawn.c',
  'survey.c',
  'symbols.c',
  'worker.c',
  # Or spawn.h and paths.h would hide the C library's.
  implicit_include_directories: false,
  c_args: '-DDRT_PREFIX="@0@"'.format(prefix),
  dependencies: record_deps,
)
record_dep = declare_dependency(link_with: record_lib, dependencies: record_deps)
