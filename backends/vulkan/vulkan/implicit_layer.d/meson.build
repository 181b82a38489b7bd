# The loader looks for manifests in this folder under each of XDG_CONFIG_DIRS.
vulkan_manifest = custom_target(
  output: 'drawtime.json',
  command: [write_manifest, '../../libdrawtime-vulkan.so'],
  capture: true,
  depends: vulkan_agent,
  build_by_default: true,
)
