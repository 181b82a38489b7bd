pangocairo_dep = dependency('pangocairo', include_type: 'system')

paint_deps = [glib_dep, pangocairo_dep, m_dep]
paint_dep = declare_dependency(
  link_with: static_library(
    'drt-paint',
    'axis.c',
    'graph-paint.c',
    'graph.c',
    'overlay-paint.c',
    'painter.c',
    'palette.c',
    'picture.c',
    'scene-walk.c',
    'scene.c',
    'strip-paint.c',
    'timeline-layout.c',
    'timeline-paint.c',
    include_directories: root_inc,
    dependencies: paint_deps,
  ),
  include_directories: root_inc,
  dependencies: paint_deps,
)
