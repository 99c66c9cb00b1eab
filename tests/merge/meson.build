modules = [
  'invariants',
  'symbols',
  'linkers',
  'threads',
]
