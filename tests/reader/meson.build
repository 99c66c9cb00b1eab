modules = [
  'merge_inputs',
  'btf_reading',
  'opening',
]
