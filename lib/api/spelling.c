#include "lib/api/internal.h"

struct spelling {
	const ctfkit_dict *dict;
	type_id type;
	const char *name;
	char *text;
};

static bool spell_type(void *context, struct error *err)
{
	struct spelling *spelling = context;
	const ctfkit_dict *dict = spelling->dict;
	struct speller *speller = &dict->file->speller;

	(void)err;
	speller->graph = dict->layout.graph;
	speller->strings = dict_strings(dict);
	speller->style = SPELL_PLAIN;
	/* It is the caller's, so not from the file's heap. */
	spelling->text = strdup(spell(speller, dict_valid(dict, spelling->type), spelling->name));
	if (!spelling->text)
		memory_exhausted();
	return true;
}

ctfkit_error *ctfkit_spell(const ctfkit_dict *dict, ctfkit_type type, const char *name, char **text)
{
	struct spelling spelling = {.dict = dict, .type = type, .name = name};
	ctfkit_error *error = file_attempt(dict->file, spell_type, &spelling);

	*text = spelling.text;
	return error;
}
