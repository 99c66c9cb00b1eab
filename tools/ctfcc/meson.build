launcher_sources = files(
  'child.c',
  'compile.c',
  'invocation.c',
  'launch.c',
  'link.c',
  'link_inputs.c',
  'main.c',
  'object.c',
  'programs.c',
  'scratch.c',
  'types.c',
  'words.c',
)

# A link for a program that is not there would make a build's probes believe that it is.
triple = run_command(cc.cmd_array() + ['-dumpmachine'], check: false).stdout().strip()
link_names = ['cc']
foreach name : [
  'gcc', 'clang', 'c89', 'c99', 'c++', 'g++', 'clang++', 'ld', 'ld.bfd', 'ld.gold', 'ld.lld', 'mold',
  triple + '-gcc', triple + '-g++', triple + '-ld',
]
  link_names += find_program(name, required: false).found() ? [name] : []
endforeach

links_folder = get_option('libexecdir') / 'ctfkit'
up_from_links = '.'
foreach part : links_folder.split('/')
  up_from_links = up_from_links / '..'
endforeach
built_links = meson.project_build_root() / 'links'
run_command('mkdir', '-p', built_links, check: true)
foreach name : link_names
  run_command('ln', '-sf', '../ctfcc', built_links / name, check: true)
  install_symlink(name, install_dir: links_folder, pointing_to: up_from_links / get_option('bindir') / 'ctfcc')
endforeach
