modules = [
  'layouts',
  'cases',
  'dwarf_inputs',
  'limits',
  'targets',
]
