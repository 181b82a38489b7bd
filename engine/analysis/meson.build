analysis_lib = static_library(
  'drt-analysis',
  'causes.c',
  'compiles.c',
  'counter-reader.c',
  'counters.c',
  'hitches.c',
  'report.c',
  'statistics.c',
  'tree-counters.c',
  'tree-match.c',
  'tree-view.c',
  'tree.c',
  'units.c',
  'whereabouts.c',
  c_args: session_c_args,
  dependencies: [session_dep, m_dep],
)
analysis_dep = declare_dependency(link_with: analysis_lib, dependencies: [session_dep, m_dep])
