modules = [
  'merge_inputs',
  'btf_reading',
  'opening',
  'gcc_dimensions',
  'releases',
  'copies',
  'slot_rules',
]
