modules = [
  'invariants',
  'binding',
  'symbols',
  'rules',
  'ledger',
  'kernel',
  'pointers',
  'linkers',
  'threads',
]
