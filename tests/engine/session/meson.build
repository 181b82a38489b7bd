session_generator_dep = declare_dependency(
  link_with: static_library('drt-session-generator', 'generate.c', dependencies: session_dep),
  dependencies: session_dep,
)

benchmark(
  'session',
  executable('bench-session', 'bench.c', dependencies: [session_generator_dep, formats_dep]),
  timeout: 600,
  verbose: true,
)
