if not has_32_bit_agent
  subdir_done()
endif

opengl_agent_32 = shared_module(
  'drawtime-opengl',
  wire_sources + counters_sources + agent_sources + opengl_sources,
  include_directories: root_inc,
  dependencies: [threads_dep, gl_headers_dep],
  kwargs: i386_agent_options,
)

opengl_preload_32 = shared_module(
  'drawtime-preload',
  preload_sources,
  c_args: i386_args + preload_args,
  link_args: ['-m32'] + preload_link_args,
  link_depends: preload_map,
  include_directories: root_inc,
  dependencies: gl_headers_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: agent_dir / 'i386',
)

opengl_checkup_32 = executable(
  'drawtime-opengl-checkup',
  opengl_checkup_sources,
  c_args: i386_args,
  link_args: '-m32',
  include_directories: root_inc,
  dependencies: [egl_headers_dep, gl_headers_dep],
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime/i386',
)
opengl_targets += [opengl_agent_32, opengl_checkup_32, opengl_preload_32]
