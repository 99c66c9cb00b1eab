modules = [
  'invariants',
  'binding',
  'symbols',
  'ledger',
  'kernel',
  'pointers',
  'linkers',
  'threads',
]
