modules = [
  'invariants',
  'binding',
  'symbols',
  'rules',
  'resolvers',
  'ledger',
  'kernel',
  'pointers',
  'linkers',
  'threads',
  'unit_names',
]
