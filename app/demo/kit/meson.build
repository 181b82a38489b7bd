kit_dep = declare_dependency(
  link_with: static_library(
    'kit',
    'command.c',
    'device.c',
    'pipeline.c',
    'resource.c',
    include_directories: root_inc,
    dependencies: vulkan_dep,
  ),
  include_directories: root_inc,
  dependencies: vulkan_dep,
)

# kit_glsl.process('sky.frag') makes "sky.frag.h", which defines `const uint32_t sky_frag[]`.
# Include it in one file of a program, after <stdint.h>.
embed_shader = find_program('embed-shader.sh')
embed_arguments = [find_program('glslangValidator').full_path(), '@INPUT@', '@OUTPUT@']
kit_glsl = generator(
  embed_shader,
  arguments: embed_arguments,
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.h.d',
)
kit_glsl_vulkan12 = generator(
  embed_shader,
  arguments: embed_arguments + ['--target-env', 'vulkan1.2'],
  output: '@PLAINNAME@.h',
  depfile: '@PLAINNAME@.h.d',
)
