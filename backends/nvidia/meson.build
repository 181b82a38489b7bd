nvidia_backend_dep = declare_dependency(
  link_with: static_library(
    'drt-nvidia',
    'cupti-metrics.c',
    'cupti-source.c',
    'cupti.c',
    'gpm-source.c',
    'nvml-source.c',
    'nvml.c',
    'users.c',
    dependencies: record_dep,
  ),
  dependencies: record_dep,
)
