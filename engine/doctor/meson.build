doctor_dep = declare_dependency(
  link_with: static_library(
    'drt-doctor',
    'architecture.c',
    'doctor.c',
    'hardware.c',
    'packages.c',
    c_args: '-DDRT_RUNS_32_BIT_PROGRAMS=@0@'.format((host_machine.cpu_family() == 'x86_64').to_int()),
    dependencies: record_dep,
  ),
  dependencies: record_dep,
)
