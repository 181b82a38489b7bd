# Sums of a stranger's numbers may overflow; they must then be wrong and nothing worse.
session_c_args = ['-fwrapv']

sqlite_dep = dependency('sqlite3', version: '>= 3.35', include_type: 'system')
session_lib = static_library(
  'drt-session',
  'block.c',
  'columns.c',
  'cost-writer.c',
  'counter-list.c',
  'counter-writer.c',
  'database.c',
  'events.c',
  'file.c',
  'formula-files.c',
  'frame-list.c',
  'frame-writer.c',
  'metadata.c',
  'names.c',
  'passes.c',
  'row-writer.c',
  'rows.c',
  'schema.c',
  'series-block.c',
  'series-writer.c',
  'series.c',
  'session-info.c',
  'session.c',
  'summary.c',
  'timeline.c',
  'track-writer.c',
  'value-block.c',
  'value-writer.c',
  'values.c',
  'writer.c',
  c_args: session_c_args,
  dependencies: [glib_dep, counters_dep, sqlite_dep, dependency('libzstd', include_type: 'system')],
)
session_dep = declare_dependency(link_with: session_lib, dependencies: [glib_dep, counters_dep])
