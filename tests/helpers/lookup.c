/* lookup FILE MEMBER TYPE...: prints each type's name as libctf finds it, and its target's size. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/types.h>

#include <ctf-api.h>

int main(int argc, char **argv)
{
	int error = 0;
	ctf_archive_t *archive = argc > 2 ? ctf_open(argv[1], NULL, &error) : NULL;
	ctf_dict_t *dict = archive ? ctf_dict_open(archive, argv[2], &error) : NULL;

	if (!dict) {
		fprintf(stderr, "%s\n", ctf_errmsg(error));
		return 1;
	}
	for (int i = 3; i < argc; i++) {
		const ctf_id_t id = ctf_lookup_by_name(dict, argv[i]);
		char *name = id == CTF_ERR ? NULL : ctf_type_aname(dict, id);

		if (name)
			printf("%s: %zd\n", name,
			       ctf_type_size(dict, ctf_type_reference(dict, id)));
		else
			puts("not found");
		free(name);
	}
	return 0; /* without ctf_close(), which crashes on an object in 2.46.1 */
}
