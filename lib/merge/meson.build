lib_sources += files(
  'base.c',
  'copy_check.c',
  'gaps.c',
  'linked_dwarf.c',
  'membership.c',
  'operand.c',
  'inputs.c',
  'merge.c',
  'unit_map.c',
)
