modules = [
  'merge_inputs',
]
