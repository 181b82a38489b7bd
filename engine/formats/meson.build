formats_lib = static_library(
  'drt-formats',
  'csv-counters.c',
  'csv.c',
  'json-text.c',
  'pipelines.c',
  'report-costs.c',
  'report-counters.c',
  'report-json.c',
  'report-memory.c',
  'report-overhead.c',
  'report-overview.c',
  'report-parts.c',
  'report-passes.c',
  'report-problems.c',
  'report-sections.c',
  'report-text.c',
  c_args: session_c_args,
  implicit_include_directories: false, # or <csv.h> would be this folder's
  dependencies: [analysis_dep, json_dep, cc.find_library('csv', has_headers: 'csv.h')],
)
formats_dep = declare_dependency(link_with: formats_lib, dependencies: analysis_dep)
