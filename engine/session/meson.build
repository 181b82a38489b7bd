# Sums of a stranger's numbers may overflow; they must then be wrong and nothing worse.
session_c_args = ['-fwrapv']

sqlite_dep = dependency('sqlite3', version: '>= 3.35', include_type: 'system')
session_lib = static_library(
  'drt-session',
  'block.c',
  'columns.c',
  'cost-writer.c',
  'database.c',
  'events.c',
  'file.c',
  'frame-list.c',
  'frame-writer.c',
  'metadata.c',
  'names.c',
  'passes.c',
  'schema.c',
  'session-info.c',
  'session.c',
  'summary.c',
  'timeline.c',
  'track-writer.c',
  'writer.c',
  c_args: session_c_args,
  dependencies: [glib_dep, wire_dep, sqlite_dep, dependency('libzstd', include_type: 'system')],
)
session_dep = declare_dependency(link_with: session_lib, dependencies: [glib_dep, wire_dep])
