intel_backend_dep = declare_dependency(
  link_with: static_library('drt-intel', 'sysfs.c', dependencies: drm_backend_dep),
  dependencies: drm_backend_dep,
)
