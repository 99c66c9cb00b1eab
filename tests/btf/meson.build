modules = [
  'btf_graphs',
  'btf_output',
  'btfconvert',
]
