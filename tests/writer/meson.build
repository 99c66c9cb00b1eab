modules = [
  'gnu_output',
  'sun',
  'files',
  'format_pairs',
]
if is_plain_build
  modules += ['faults', 'hazards', 'signals']
endif
