modules = ['library']
helpers += executable(
  'library-user',
  'user.c',
  'describe.c',
  dependencies: [ctfkit_dep, threads],
  build_by_default: false,
)

# A sanitizer has its own malloc(), and a program that links its library needs its flags.
if is_plain_build
  modules += ['installed']
  helpers += static_ctfkit
  helpers += executable(
    'library-starved',
    'starved.c',
    'describe.c',
    c_args: ['-fno-builtin', '-fvisibility=default'],
    dependencies: ctfkit_dep,
    build_by_default: false,
  )
endif
