# By this, a program knows that it runs in a build tree.
configure_file(output: 'build-tree.stamp', configuration: configuration_data())

record_deps = [glib_dep, wire_dep, session_dep]
record_lib = static_library(
  'drt-record',
  'agents.c',
  'capture.c',
  'checker.c',
  'connection.c',
  'decoder.c',
  'error.c',
  'launch.c',
  'library.c',
  'listener.c',
  'mailbox.c',
  'output.c',
  'paths.c',
  'program.c',
  'recorder.c',
  'sink.c',
  'spawn.c',
  'worker.c',
  # Or spawn.h and paths.h would hide the C library's.
  implicit_include_directories: false,
  c_args: '-DDRT_PREFIX="@0@"'.format(prefix),
  dependencies: record_deps,
)
record_dep = declare_dependency(link_with: record_lib, dependencies: record_deps)
