# The agent once more, for 32-bit programs, if the compiler can make them. Unlike Meson's own
# checks, this one is run again at each configuration, so it notices support installed later.
has_32_bit_agent = host_machine.cpu_family() == 'x86_64' and get_option('b_sanitize') == 'none'
if has_32_bit_agent
  has_32_bit_agent = run_command(
    cc.cmd_array(), '-m32', '-shared', '-include', 'errno.h', '-x', 'c', '/dev/null',
    '-o', meson.current_build_dir() / 'trial.so',
    check: false,
  ).returncode() == 0
  summary('Agent for 32-bit programs', has_32_bit_agent, bool_yn: true)
endif
if not has_32_bit_agent
  subdir_done()
endif

# SSE2 arithmetic gives the same numbers as in the 64-bit agent. Wine and old programs call with a
# stack that is aligned to only 4 bytes.
i386_args = ['-m32', '-msse2', '-mfpmath=sse', '-mstackrealign', '-Wno-psabi']
i386_agent_options = {
  'c_args': i386_args,
  'link_args': ['-m32', '-Wl,-z,defs', '-Wl,--gc-sections'] + agent_link_args,
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': agent_dir / 'i386',
}

vulkan_agent_32 = shared_module(
  'drawtime-vulkan',
  wire_sources + counters_sources + agent_sources + vulkan_sources,
  include_directories: [root_inc, include_directories('..')],
  dependencies: [threads_dep, vulkan_headers_dep],
  kwargs: i386_agent_options,
)
vulkan_agents += [['_32', vulkan_agent_32, 'i386']]

vulkan_checkup_32 = executable(
  'drawtime-vulkan-checkup',
  checkup_source,
  c_args: i386_args,
  link_args: '-m32',
  include_directories: root_inc,
  dependencies: vulkan_headers_dep,
  install: true,
  install_dir: get_option('libexecdir') / 'drawtime/i386',
)
