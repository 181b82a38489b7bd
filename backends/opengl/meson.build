gl_xml = get_option('gl_xml')
if not import('fs').is_file(gl_xml)
  error(
    'Khronos\'s registry of OpenGL is not at ' + gl_xml + '. Install khronos-api, or download ' +
    'xml/gl.xml from the repository KhronosGroup/OpenGL-Registry and name it with -Dgl_xml=FILE.',
  )
endif
gl_dep = dependency('gl', include_type: 'system')
gl_headers_dep = gl_dep.partial_dependency(compile_args: true, includes: true)

gl_dispatch = custom_target(
  input: ['generate_gl.py', gl_xml, 'counters.txt', 'commands.txt', 'memory.txt'],
  output: ['dispatch.h', 'dispatch.c', 'exports.c'],
  command: [find_program('python3'), '-B', '@INPUT@', '@OUTDIR@'],
  depend_files: codegen_py,
  env: codegen_env,
)

opengl_sources = files(
  'abilities.c',
  'api.c',
  'arguments.c',
  'batch.c',
  'commands.c',
  'context.c',
  'device.c',
  'flushes.c',
  'formats.c',
  'hooks.c',
  'images.c',
  'legacy.c',
  'memory.c',
  'monitors.c',
  'offer.c',
  'programs.c',
  'queries.c',
  'read-back.c',
  'readings.c',
  'surface.c',
  'targets.c',
  'uses.c',
  'window-system.c',
  'xlib.c',
) + [gl_dispatch[0], gl_dispatch[1]]

opengl_agent = shared_module(
  'drawtime-opengl',
  opengl_sources,
  dependencies: [agent_dep, gl_headers_dep],
  gnu_symbol_visibility: 'hidden',
  link_args: agent_link_args,
  install: true,
  install_dir: agent_dir,
)

# Its dlsym() has to end in a jump in every kind of build, and runs before any sanitizer is ready.
preload_sources = files('preload.c') + [gl_dispatch[2]]
preload_args = ['-O2', '-foptimize-sibling-calls', '-fno-sanitize=all']
preload_map = meson.current_source_dir() / 'preload.map'
# It must load in a container with an older C library, or no program would start there. Linking
# without ours leaves its references free of symbol versions. Before glibc 2.34, libdl had dlopen().
preload_link_args = [
  '-fno-sanitize=all',
  '-nodefaultlibs',
  '-Wl,--version-script=' + preload_map,
  '-Wl,--push-state,--no-as-needed,-l:libdl.so.2,--pop-state',
  '-l:libc_nonshared.a',
] + cc.get_supported_link_arguments('-Wl,-z,nopack-relative-relocs')

opengl_preload = shared_module(
  'drawtime-preload',
  preload_sources,
  c_args: preload_args,
  link_args: preload_link_args,
  link_depends: preload_map,
  include_directories: root_inc,
  dependencies: gl_headers_dep,
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: agent_dir,
)

egl_headers_dep = dependency('egl', include_type: 'system').partial_dependency(
  compile_args: true,
  includes: true,
)

opengl_probe = executable(
  'drawtime-opengl-probe',
  'headless.c',
  'probe.c',
  gl_dispatch[0],
  objects: opengl_agent.extract_all_objects(recursive: false),
  dependencies: [agent_dep, egl_headers_dep, gl_headers_dep],
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)

opengl_checkup_sources = files('checkup.c', 'headless.c')
opengl_checkup = executable(
  'drawtime-opengl-checkup',
  opengl_checkup_sources,
  include_directories: root_inc,
  dependencies: [egl_headers_dep, gl_headers_dep],
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)

opengl_targets = [opengl_agent, opengl_checkup, opengl_preload, opengl_probe]
subdir('i386')
