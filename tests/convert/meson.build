modules = [
  'layouts',
  'cases',
  'dwarf_inputs',
  'repeats',
  'limits',
  'producers',
  'targets',
  'misdescribed',
]
