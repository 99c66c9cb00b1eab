/* The numbers that we use from the DWARF standard and its GNU and LLVM extensions. */
#pragma once

/* The producer and the .comment of the debug files that we make from CTF or BTF. */
#define DEBUG_FILE_MARK "ctf2dwarf"

/* clang-format off */
enum {
	DW_UT_compile = 0x1, DW_UT_type = 0x2, DW_UT_skeleton = 0x4, DW_UT_split_compile = 0x5,
	DW_UT_split_type = 0x6,
};
enum {
	DW_TAG_array_type = 0x1, DW_TAG_enumeration_type = 0x4, DW_TAG_formal_parameter = 0x5,
	DW_TAG_lexical_block = 0xb, DW_TAG_member = 0xd, DW_TAG_pointer_type = 0xf,
	DW_TAG_reference_type = 0x10, DW_TAG_compile_unit = 0x11, DW_TAG_structure_type = 0x13,
	DW_TAG_subroutine_type = 0x15, DW_TAG_typedef = 0x16, DW_TAG_union_type = 0x17,
	DW_TAG_unspecified_parameters = 0x18, DW_TAG_subrange_type = 0x21, DW_TAG_base_type = 0x24,
	DW_TAG_const_type = 0x26, DW_TAG_enumerator = 0x28, DW_TAG_subprogram = 0x2e,
	DW_TAG_variable = 0x34, DW_TAG_volatile_type = 0x35, DW_TAG_restrict_type = 0x37,
	DW_TAG_unspecified_type = 0x3b, DW_TAG_partial_unit = 0x3c, DW_TAG_imported_unit = 0x3d,
	DW_TAG_type_unit = 0x41, DW_TAG_atomic_type = 0x47, DW_TAG_skeleton_unit = 0x4a,
	DW_TAG_packed_type = 0x2d, DW_TAG_shared_type = 0x40, DW_TAG_immutable_type = 0x4b,
	DW_TAG_LLVM_annotation = 0x6000, DW_TAG_GNU_annotation = 0x6001, DW_TAG_call_site = 0x48,
	DW_TAG_GNU_call_site = 0x4109, DW_TAG_class_type = 0x2, DW_TAG_module = 0x1e,
	DW_TAG_namespace = 0x39,
};
enum {
	DW_AT_sibling = 0x1, DW_AT_location = 0x2, DW_AT_name = 0x3, DW_AT_byte_size = 0xb,
	DW_AT_bit_offset = 0xc, DW_AT_bit_size = 0xd, DW_AT_low_pc = 0x11, DW_AT_high_pc = 0x12,
	DW_AT_language = 0x13, DW_AT_import = 0x18, DW_AT_comp_dir = 0x1b, DW_AT_const_value = 0x1c,
	DW_AT_producer = 0x25, DW_AT_prototyped = 0x27, DW_AT_upper_bound = 0x2f,
	DW_AT_abstract_origin = 0x31, DW_AT_calling_convention = 0x36, DW_AT_count = 0x37,
	DW_AT_data_member_location = 0x38, DW_AT_declaration = 0x3c, DW_AT_encoding = 0x3e,
	DW_AT_external = 0x3f, DW_AT_specification = 0x47, DW_AT_type = 0x49, DW_AT_entry_pc = 0x52,
	DW_AT_ranges = 0x55, DW_AT_endianity = 0x65, DW_AT_signature = 0x69,
	DW_AT_data_bit_offset = 0x6b, DW_AT_linkage_name = 0x6e, DW_AT_str_offsets_base = 0x72,
	DW_AT_addr_base = 0x73, DW_AT_rnglists_base = 0x74, DW_AT_dwo_name = 0x76,
	DW_AT_loclists_base = 0x8c, DW_AT_language_name = 0x90, DW_AT_MIPS_linkage_name = 0x2007,
	DW_AT_GNU_dwo_name = 0x2130, DW_AT_GNU_dwo_id = 0x2131, DW_AT_GNU_ranges_base = 0x2132,
	DW_AT_GNU_addr_base = 0x2133, DW_AT_stmt_list = 0x10, DW_AT_decl_file = 0x3a,
	DW_AT_alignment = 0x88, DW_AT_GNU_vector = 0x2107, DW_AT_GNU_annotation = 0x2139,
	DW_AT_call_origin = 0x7f, DW_AT_artificial = 0x34,
};
enum {
	DW_FORM_addr = 0x1, DW_FORM_block2 = 0x3, DW_FORM_block4 = 0x4, DW_FORM_data2 = 0x5,
	DW_FORM_data4 = 0x6, DW_FORM_data8 = 0x7, DW_FORM_string = 0x8, DW_FORM_block = 0x9,
	DW_FORM_block1 = 0xa, DW_FORM_data1 = 0xb, DW_FORM_flag = 0xc, DW_FORM_sdata = 0xd,
	DW_FORM_strp = 0xe, DW_FORM_udata = 0xf, DW_FORM_ref_addr = 0x10, DW_FORM_ref1 = 0x11,
	DW_FORM_ref2 = 0x12, DW_FORM_ref4 = 0x13, DW_FORM_ref8 = 0x14, DW_FORM_ref_udata = 0x15,
	DW_FORM_indirect = 0x16, DW_FORM_sec_offset = 0x17, DW_FORM_exprloc = 0x18,
	DW_FORM_flag_present = 0x19, DW_FORM_strx = 0x1a, DW_FORM_addrx = 0x1b,
	DW_FORM_ref_sup4 = 0x1c, DW_FORM_strp_sup = 0x1d, DW_FORM_data16 = 0x1e,
	DW_FORM_line_strp = 0x1f, DW_FORM_ref_sig8 = 0x20, DW_FORM_implicit_const = 0x21,
	DW_FORM_loclistx = 0x22, DW_FORM_rnglistx = 0x23, DW_FORM_ref_sup8 = 0x24,
	DW_FORM_strx1 = 0x25, DW_FORM_strx2 = 0x26, DW_FORM_strx3 = 0x27, DW_FORM_strx4 = 0x28,
	DW_FORM_addrx1 = 0x29, DW_FORM_addrx2 = 0x2a, DW_FORM_addrx3 = 0x2b, DW_FORM_addrx4 = 0x2c,
	DW_FORM_GNU_addr_index = 0x1f01, DW_FORM_GNU_str_index = 0x1f02,
	DW_FORM_GNU_ref_alt = 0x1f20, DW_FORM_GNU_strp_alt = 0x1f21,
	FORM_LLVM_ADDRX_OFFSET = 0x2001,
};
enum {
	DW_ATE_boolean = 0x2, DW_ATE_complex_float = 0x3, DW_ATE_float = 0x4, DW_ATE_signed = 0x5,
	DW_ATE_signed_char = 0x6, DW_ATE_unsigned = 0x7, DW_ATE_unsigned_char = 0x8,
	DW_ATE_UTF = 0x10,
};
enum {
	DW_LANG_C89 = 0x1, DW_LANG_C = 0x2, DW_LANG_C99 = 0xc, DW_LANG_C11 = 0x1d,
	DW_LANG_C17 = 0x2c, DW_LANG_C23 = 0x3e, DW_LANG_C_plus_plus = 0x4,
	DW_LANG_C_plus_plus_03 = 0x19, DW_LANG_C_plus_plus_11 = 0x1a, DW_LANG_C_plus_plus_14 = 0x21,
	DW_LANG_C_plus_plus_17 = 0x2a, DW_LANG_C_plus_plus_20 = 0x2b, DW_LANG_C_plus_plus_23 = 0x3a,
	DW_LANG_Assembly = 0x31, DW_LANG_Mips_Assembler = 0x8001,
};
enum {
	DW_LNAME_C = 0x3, DW_LNAME_C_plus_plus = 0x4, DW_LNAME_Assembly = 0x1d,
};
enum {
	DW_CC_normal = 0x1, DW_CC_nocall = 0x3,
};
enum {
	DW_OP_addr = 0x3, DW_OP_deref = 0x6, DW_OP_const1u = 0x8, DW_OP_const8s = 0xf,
	DW_OP_const4u = 0xc, DW_OP_const8u = 0xe,
	DW_OP_constu = 0x10, DW_OP_consts = 0x11, DW_OP_minus = 0x1c, DW_OP_plus = 0x22,
	DW_OP_plus_uconst = 0x23, DW_OP_lit0 = 0x30, DW_OP_lit31 = 0x4f, DW_OP_reg0 = 0x50,
	DW_OP_reg31 = 0x6f, DW_OP_regx = 0x90, DW_OP_piece = 0x93, DW_OP_deref_size = 0x94,
	DW_OP_form_tls_address = 0x9b, DW_OP_bit_piece = 0x9d, DW_OP_implicit_value = 0x9e,
	DW_OP_stack_value = 0x9f, DW_OP_implicit_pointer = 0xa0, DW_OP_addrx = 0xa1,
	DW_OP_constx = 0xa2, DW_OP_entry_value = 0xa3, DW_OP_GNU_push_tls_address = 0xe0,
	DW_OP_GNU_implicit_pointer = 0xf2, DW_OP_GNU_entry_value = 0xf3,
	DW_OP_GNU_parameter_ref = 0xfa, DW_OP_GNU_addr_index = 0xfb, DW_OP_GNU_const_index = 0xfc,
};
enum {
	DW_RLE_end_of_list = 0x0, DW_RLE_base_addressx = 0x1, DW_RLE_offset_pair = 0x4,
	DW_RLE_base_address = 0x5, DW_RLE_start_end = 0x6, DW_RLE_start_length = 0x7,
};
enum {
	DW_LLE_end_of_list = 0x0, DW_LLE_base_addressx = 0x1, DW_LLE_startx_endx = 0x2,
	DW_LLE_startx_length = 0x3, DW_LLE_offset_pair = 0x4, DW_LLE_default_location = 0x5,
	DW_LLE_base_address = 0x6, DW_LLE_start_end = 0x7, DW_LLE_start_length = 0x8,
};
enum { DW_END_big = 1, DW_END_little = 2 };
/* clang-format on */
