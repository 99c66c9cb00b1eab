# The same merger with hashes of a few bits: these files replace their twins in the libraries.
short_hash = executable(
  'ctfmerge-short-hash',
  files('../common/base/intern.c', '../tools/ctfmerge.c', '../merge/gather.c', '../merge/shaper.c'),
  c_args: '-DHASH_MASK=0xf',
  link_with: stages,
  dependencies: [common, libdwarf],
  build_by_default: false,
)

# The same converter with a binding rule broken, whose losses the ledger must report.
broken_rule = executable(
  'ctfconvert-broken-rule',
  files('../tools/ctfconvert.c', 'helpers/broken_rule.c'),
  link_with: stages,
  dependencies: [common, libdwarf],
  build_by_default: false,
)

# The same for the ABI gate, whose account must report what the rule would have judged.
broken_gate_rule = executable(
  'ctfdiff-broken-rule',
  files('../tools/ctfdiff.c', '../tools/abi_gate.c', 'helpers/broken_gate_rule.c'),
  link_with: stages,
  dependencies: [common, libdwarf],
  build_by_default: false,
)

helpers = [short_hash, broken_rule, broken_gate_rule]

# The runtimes of sanitizers and gcov cannot take these faults, and the manual needs only one build.
is_plain_build = get_option('b_sanitize') == 'none' and not get_option('b_coverage')
if is_plain_build
  helpers += shared_module(
    'faults',
    'helpers/faults.c',
    c_args: ['-U_FILE_OFFSET_BITS', '-fno-builtin', '-fvisibility=default'],
    dependencies: [threads, cc.find_library('dl', required: false)],
    build_by_default: false,
  )
endif

python = find_program('python3')
environment = {
  'PYTHONPATH': meson.current_source_dir(),
  'CTFKIT_BUILD': meson.project_build_root(),
  'CTFKIT_SANITIZERS': get_option('b_sanitize'),
}
# Each folder lists its `modules`. The longest come first, so that the processors finish together.
foreach folder : ['convert', 'merge', 'inspect', 'reader', 'writer', 'btf', 'tools', 'launcher', 'library', 'gate', 'query', 'debuggers']
  subdir(folder)
  foreach module : modules
    test(
      module,
      python,
      args: ['-B', '-m', 'unittest', 'test_' + module],
      workdir: meson.current_source_dir() / folder,
      env: environment,
      suite: folder,
      depends: programs + helpers,
      timeout: 900,
    )
  endforeach
endforeach

if get_option('fuzz')
  subdir('fuzz')
endif

executable(
  'bare-scan',
  'bench/bare_scan.c',
  link_with: stages,
  dependencies: [common, libdwarf],
  build_by_default: false,
)
