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
  'link_time',
  'unit_names',
]
