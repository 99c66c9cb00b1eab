modules = [
  'gnu_output',
  'sun',
  'files',
]
if is_plain_build
  modules += ['faults', 'hazards']
endif
