modules = [
  'merge_inputs',
  'btf_reading',
  'opening',
  'slot_rules',
]
