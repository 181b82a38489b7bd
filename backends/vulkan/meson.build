vk_xml = vulkan_dep.get_variable('prefix') / 'share/vulkan/registry/vk.xml'

dispatch = custom_target(
  input: ['generate.py', vk_xml, 'supplement.txt', 'commands.txt'],
  output: ['dispatch.h', 'dispatch.c'],
  command: [find_program('python3'), '-B', '@INPUT@', '@OUTDIR@'],
  depend_files: ['registry.py', codegen_py],
  env: codegen_env,
)

overlay_shaders = []
foreach stage : ['frag', 'vert']
  overlay_shaders += custom_target(
    input: 'shaders/overlay.' + stage,
    output: '@PLAINNAME@.h',
    command: [
      find_program('glslangValidator'),
      ['--quiet', '-V', '--vn', 'overlay_' + stage, '-o', '@OUTPUT@', '@INPUT@'],
    ],
  )
endforeach

agent_dir = prefix / get_option('libdir') / 'drawtime'

vulkan_sources = files(
  'api.c',
  'arguments.c',
  'binds.c',
  'boundaries.c',
  'buffers.c',
  'chain.c',
  'compiling.c',
  'compositor.c',
  'device.c',
  'display-watch.c',
  'executables.c',
  'execution.c',
  'extensions.c',
  'images.c',
  'indirect.c',
  'labels.c',
  'layer.c',
  'memory.c',
  'mapped.c',
  'offer.c',
  'overlay-pass.c',
  'overlay.c',
  'passes.c',
  'physical.c',
  'pipeline-state.c',
  'pipelines.c',
  'placeholders.c',
  'present.c',
  'profiling-lock.c',
  'progress.c',
  'queries.c',
  'queue.c',
  'read-back.c',
  'readings.c',
  'semaphores.c',
  'shaders.c',
  'slots.c',
  'submit.c',
  'swapchain.c',
  'targets.c',
  'text.c',
) + [dispatch] + overlay_shaders
vulkan_lib = static_library(
  'drt-vulkan',
  vulkan_sources,
  dependencies: [agent_dep, vulkan_headers_dep],
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

agent_link_args = ['-Wl,-Bsymbolic']
vulkan_agent = shared_module(
  'drawtime-vulkan',
  link_whole: vulkan_lib,
  dependencies: agent_dep,
  link_args: agent_link_args,
  install: true,
  install_dir: agent_dir,
)

vulkan_probe = executable(
  'drawtime-vulkan-probe',
  'probe.c',
  dispatch[0],
  link_with: vulkan_lib,
  dependencies: [agent_dep, vulkan_dep],
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)

checkup_source = files('checkup.c')
vulkan_checkup = executable(
  'drawtime-vulkan-checkup',
  checkup_source,
  include_directories: root_inc,
  dependencies: vulkan_headers_dep,
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime',
)

# For each agent: what ends the names of its layer and its manifests, its target and its folder.
vulkan_agents = [['', vulkan_agent, '']]
subdir('i386')

write_manifest = executable(
  'write-manifest',
  'manifest.c',
  dependencies: [wire_dep, json_dep, vulkan_headers_dep],
)
subdir('vulkan/implicit_layer.d')

# One copy is for programs that ask for the layer themselves. The other has a folder to itself,
# which a launch can put first without moving other layers.
foreach name, folder : {'drawtime': 'vulkan', 'drawtime-launch': 'drawtime/vulkan'}
  foreach agent : vulkan_agents
    custom_target(
      output: name + agent[0] + '.json',
      command: [write_manifest, agent_dir / agent[2] / 'libdrawtime-vulkan.so', agent[0]],
      capture: true,
      install: true,
      install_dir: get_option('datadir') / folder / 'implicit_layer.d',
    )
  endforeach
endforeach
