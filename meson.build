project(
  'ctfkit',
  'c',
  version: '0.2.0',
  license: 'BSD-2-Clause',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'buildtype=release', 'warning_level=2'],
)

cc = meson.get_compiler('c')

threads = dependency('threads')
iconv = dependency('iconv')
zlib = dependency('zlib')
libelf = dependency('libelf', required: false)
if not libelf.found()
  libelf = cc.find_library('elf', has_headers: 'gelf.h')
endif
# XXH3 is inlined, so only the header is needed.
xxhash = dependency('libxxhash').partial_dependency(compile_args: true, includes: true)

# A pkg-config file proves nothing: Debian 13's for libdwarf names a folder that does not exist. So
# an optional library counts only if a program that uses its header compiles and links.
probe = '#include <@0@>\nint main(void) { void *volatile use = (void *)@1@; return !use; }'
optional_libraries = {
  'zstd': {'package': 'libzstd', 'headers': ['zstd.h'], 'function': 'ZSTD_decompressStream'},
  'libdeflate': {
    'package': 'libdeflate',
    'headers': ['libdeflate.h'],
    'function': 'libdeflate_zlib_decompress_ex',
  },
  'xz': {'package': 'liblzma', 'headers': ['lzma.h'], 'function': 'lzma_stream_decoder'},
  # The BSDs' own libdwarf lacks this function, and so cannot take sections from memory.
  'libdwarf': {
    'package': 'libdwarf',
    'headers': ['libdwarf.h', 'libdwarf/libdwarf.h'],
    'function': 'dwarf_object_init_b',
  },
}
usable = {}
foreach feature, wanted : optional_libraries
  candidates = get_option(feature).disabled() ? [] : [
    dependency(wanted['package'], required: false),
    cc.find_library(wanted['package'].substring(3), required: false),
  ]
  choice = {'library': dependency('', required: false), 'header': ''}
  foreach library : candidates
    foreach header : wanted['headers']
      code = probe.format(header, wanted['function'])
      if library.found() and choice['header'] == '' and cc.links(code, dependencies: library)
        choice = {'library': library, 'header': header}
      endif
    endforeach
  endforeach
  get_option(feature).require(
    choice['library'].found(),
    error_message: 'no program that calls @0@() compiles and links'.format(wanted['function']),
  )
  usable += {feature: choice}
  summary(feature, choice['library'].found(), bool_yn: true, section: 'Optional libraries')
endforeach
zstd = usable['zstd']['library']
libdeflate = usable['libdeflate']['library']
lzma = usable['xz']['library']

default_format = get_option('default_format')
if default_format == 'auto'
  default_format = {'freebsd': 'freebsd', 'netbsd': 'netbsd', 'sunos': 'illumos'}.get(
    host_machine.system(),
    'gnu',
  )
endif

defines = [
  '-D_GNU_SOURCE',
  '-DCTFKIT_VERSION="@0@"'.format(meson.project_version()),
  '-DDEFAULT_FORMAT=format_' + default_format,
  '-DLINKS_FROM_BINDIR="../@0@/ctfkit"'.format(get_option('libexecdir')),
  '-DHAVE_LIBDEFLATE=@0@'.format(libdeflate.found().to_int()),
  '-DHAVE_LZMA=@0@'.format(lzma.found().to_int()),
  '-DHAVE_ZSTD=@0@'.format(zstd.found().to_int()),
]
foreach function, header : {
  'acl_set_fd_np': 'sys/acl.h',
  'copy_file_range': 'unistd.h',
  'fremovexattr': 'sys/xattr.h',
  'renameat2': 'stdio.h',
  'sched_getaffinity': 'sched.h',
}
  found = cc.links(probe.format(header, function), args: '-D_GNU_SOURCE', name: function)
  defines += '-DHAVE_@0@=@1@'.format(function.to_upper(), found.to_int())
endforeach
add_project_arguments(defines, '-Wconversion', '-Wshadow', '-Wvla', language: 'c')
# The programs and the library share their objects. Hidden functions can be inlined despite -fPIC.
add_project_arguments('-fvisibility=hidden', language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root = include_directories('.')

subdir('common')
subdir('convert')
subdir('reader')
subdir('merge')
subdir('writer')
subdir('inspect')
subdir('lib')
subdir('tools')
subdir('tools/ctfcc')

# Defined here so that the programs lie at the top of the build folder.
stages = [tools, api, lib, inspect, convert, reader, merge, writer]
programs = []
foreach name : program_names
  programs += executable(
    name,
    'tools' / name + '.c',
    link_with: stages,
    dependencies: [common, libdwarf],
    install: true,
  )
endforeach
programs += executable(
  'ctfcc',
  launcher_sources,
  link_with: stages,
  dependencies: [common, libdwarf],
  install: true,
)

subdir('docs')
subdir('tests')
