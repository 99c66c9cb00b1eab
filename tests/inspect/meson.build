modules = [
  'ctfdump_limits',
  'ctfdiff',
  'ctfdump',
  'ctfdump_check',
  'ctfdump_header',
  'btf_inspecting',
]
