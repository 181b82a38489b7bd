# The loader looks for manifests in this folder under each of XDG_CONFIG_DIRS.
vulkan_manifests = []
foreach agent : vulkan_agents
  vulkan_manifests += custom_target(
    output: 'drawtime' + agent[0] + '.json',
    command: [write_manifest, '../..' / agent[2] / 'libdrawtime-vulkan.so', agent[0]],
    capture: true,
    depends: agent[1],
    build_by_default: true,
  )
endforeach
vulkan_manifest = vulkan_manifests[0]
