modules = [
  'btf_graphs',
  'btf_output',
  'btf_today',
  'btf_validity',
  'btfconvert',
]
