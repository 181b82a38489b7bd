drm_backend_dep = declare_dependency(
  link_with: static_library(
    'drt-drm',
    'fdinfo-source.c',
    'fdinfo.c',
    'sensor-files.c',
    'users.c',
    dependencies: record_dep,
  ),
  dependencies: record_dep,
)
