api = static_library(
  'api',
  'build.c',
  'context.c',
  'dict.c',
  'errors.c',
  'file.c',
  'lookup.c',
  'spelling.c',
  'types.c',
  pic: true,
  dependencies: [common, libdwarf],
)

library_stages = [lib, inspect, convert, reader, merge, writer]
version_script = meson.current_source_dir() / 'ctfkit.map'

shared_ctfkit = shared_library(
  'ctfkit',
  link_whole: api,
  link_with: library_stages,
  link_args: '-Wl,--version-script=' + version_script,
  link_depends: version_script,
  dependencies: [common, libdwarf],
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

# An archive has no version script, so its objects become one, in which other names can be local.
joined = custom_target(
  input: [api, library_stages, common_library],
  output: 'joined.o',
  command: [
    cc.cmd_array(),
    get_option('c_link_args'),
    # With LTO, GCC would give intermediate code, whose names objcopy cannot change.
    cc.get_supported_link_arguments('-flinker-output=nolto-rel'),
    get_option('b_lto') ? '-flto' : [],
    ['-r', '-nostdlib', '-o', '@OUTPUT@'],
    ['-Wl,--whole-archive', '@INPUT0@', '-Wl,--no-whole-archive'],
    ['-Wl,--start-group', library_stages, common_library, '-Wl,--end-group'],
  ],
)
sealed = custom_target(
  input: joined,
  output: 'ctfkit.o',
  command: [
    find_program('objcopy', 'gobjcopy', 'llvm-objcopy'),
    # On i386 the linker keeps one copy of each thunk, which all objects must be able to reach.
    ['--wildcard', '--keep-global-symbol=ctfkit_*', '--keep-global-symbol=__x86.get_pc_thunk.*'],
    ['@INPUT@', '@OUTPUT@'],
  ],
)
static_ctfkit = static_library('ctfkit', sealed, install: true)

needed = [threads, iconv, zlib, libdeflate, zstd, lzma, libelf]
needed += libdwarf.partial_dependency(link_args: true, links: true)
install_headers('include/ctfkit.h')
import('pkgconfig').generate(
  shared_ctfkit,
  libraries_private: needed,
  description: 'Reads, makes and merges CTF and BTF',
)

is_static = get_option('default_library') == 'static'
# The header has a folder to itself, since the names of its neighbours are common ones.
ctfkit_dep = declare_dependency(
  include_directories: 'include',
  link_with: is_static ? static_ctfkit : shared_ctfkit,
  dependencies: is_static ? needed : [],
)
meson.override_dependency('ctfkit', ctfkit_dep)
