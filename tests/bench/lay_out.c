/* Prints the members of a struct in a kernel's archive: through libctfkit, or else libctf. */
#include <stdio.h>
#include <stdlib.h>

#define ROW "%s %s: bit %llu, %llu bytes\n"

#ifdef WITH_LIBCTF
#include <ctf-api.h>

static int lay_out(const char *path, const char *name)
{
	int error;
	ctf_archive_t *archive = ctf_arc_open(path, &error);
	ctf_dict_t *dict = archive ? ctf_dict_open(archive, "shared_ctf", &error) : NULL;
	const ctf_id_t type = dict ? ctf_lookup_by_name(dict, name) : CTF_ERR;
	ctf_next_t *cursor = NULL;
	const char *member;
	ctf_id_t of;

	if (type == CTF_ERR)
		return 1;
	for (ssize_t at; (at = ctf_member_next(dict, type, &cursor, &member, &of, 0)) >= 0;) {
		char *text = ctf_type_aname(dict, of);

		printf(ROW, text, member, (unsigned long long)at,
		       (unsigned long long)ctf_type_size(dict, of));
		free(text);
	}
	ctf_dict_close(dict);
	ctf_arc_close(archive);
	return 0;
}
#else
#include "lib/api/include/ctfkit.h"

static int lay_out(const char *path, const char *name)
{
	const ctfkit_dict *dict;
	ctfkit_file *file;

	if (ctfkit_open(NULL, path, NULL, &file) || ctfkit_dict_at(file, 0, &dict))
		return 1;
	const ctfkit_type type = ctfkit_find_type(dict, name);

	for (size_t i = 0; i < ctfkit_member_count(dict, type); i++) {
		const ctfkit_type of = ctfkit_member_type(dict, type, i);
		char *text;

		if (ctfkit_spell(dict, of, "", &text))
			return 1;
		printf(ROW, text, ctfkit_member_name(dict, type, i),
		       (unsigned long long)ctfkit_member_offset(dict, type, i),
		       (unsigned long long)ctfkit_type_size(dict, of));
		free(text);
	}
	ctfkit_close(file);
	return !type;
}
#endif

int main(int argc, char **argv)
{
	return argc == 3 ? lay_out(argv[1], argv[2]) : 2;
}
