gtk_dep = declare_dependency(
  dependencies: dependency('gtk4', version: '>= 4.8', include_type: 'system'),
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
  ],
)

widgets_dep = declare_dependency(
  link_with: static_library(
    'drt-widgets',
    'painted-widget.c',
    'column-chart.c',
    'budget-graph.c',
    'duo-chart.c',
    'frame-strip.c',
    'share-bar.c',
    'sparkline.c',
    'timeline-view.c',
    'unit-breaks.c',
    c_args: '-DG_LOG_DOMAIN="Drawtime"',
    dependencies: [gtk_dep, paint_dep],
  ),
  dependencies: [gtk_dep, paint_dep],
)
