modules = [
  'merge_inputs',
  'opening',
]
