wire_sources = files(
  'event.c',
  'row.c',
  'settings.c',
  'tables.c',
)
wire_lib = static_library(
  'drt-wire',
  wire_sources,
  include_directories: root_inc,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
wire_dep = declare_dependency(link_with: wire_lib, include_directories: root_inc)
