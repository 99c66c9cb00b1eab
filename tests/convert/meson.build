modules = [
  'layouts',
  'cases',
  'dwarf_inputs',
  'repeats',
  'limits',
  'targets',
]
