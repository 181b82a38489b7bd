shipped_formula_files = files(
  '../../data/counters/pipeline.counters',
  '../../data/counters/hardware.counters',
  '../../data/counters/device.counters',
  '../../data/counters/presets.counters',
)
shipped_formulas = custom_target(
  input: shipped_formula_files,
  output: 'shipped-formulas.c',
  command: [find_program('embed.sh'), '@INPUT@'],
  capture: true,
)
counters_sources = files(
  'catalogue.c',
  'choice.c',
  'compile.c',
  'dimension.c',
  'formula-file.c',
  'formula.c',
  'naming.c',
  'parse.c',
  'schedule.c',
  'token.c',
  'typing.c',
) + [shipped_formulas]
counters_lib = static_library(
  'drt-counters',
  counters_sources,
  dependencies: wire_dep,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
counters_dep = declare_dependency(link_with: counters_lib, dependencies: wire_dep)
