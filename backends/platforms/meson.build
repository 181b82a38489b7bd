# The dynamic linker puts its name for the processor in place of $PLATFORM. With a link for each
# name, one path leads every program to the agent of its own architecture.
if not has_32_bit_agent
  subdir_done()
endif

platforms = {'x86_64': '', 'haswell': '', 'xeon_phi': '', 'i586': 'i386', 'i686': 'i386'}
foreach api, library : {'opengl': 'libdrawtime-preload.so', 'opencl': 'libdrawtime-opencl.so'}
  foreach platform, folder : platforms
    target = '../..' / folder / library
    place = meson.project_build_root() / 'backends' / api / 'platforms' / platform
    run_command('mkdir', '-p', place, check: true)
    run_command('ln', '-sf', target, place, check: true)
    install_symlink(library, pointing_to: target, install_dir: agent_dir / 'platforms' / platform)
  endforeach
endforeach
