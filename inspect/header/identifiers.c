#include "inspect/header/plan.h"

#include "common/base/text.h"
#include "common/base/vec.h"

enum { MAX_LENGTH = 1023 };

/* Keywords of C17 and of GNU C, and names that GCC or Clang define beforehand. */
static const char reserved_words[] =
	"auto break case char const continue default do double else enum extern float for goto if "
	"inline int long register restrict return short signed sizeof static struct switch typedef "
	"union unsigned void volatile while asm typeof _Alignas _Alignof _Atomic _BitInt _Bool "
	"_Complex _Generic _Imaginary _Noreturn _Pragma _Static_assert _Thread_local _Decimal32 "
	"_Decimal64 _Decimal128 _Float16 _Float32 _Float32x _Float64 _Float64x _Float128 _LP64 "
	"__alignof __alignof__ __asm __asm__ __attribute __attribute__ __auto_type __bf16 __const "
	"__const__ __extension__ __float80 __float128 __fp16 __func__ __ibm128 __inline __inline__ "
	"__int128 __int128_t __uint128_t __label__ __restrict __restrict__ __signed __signed__ "
	"__thread __typeof __typeof__ __volatile __volatile__ __FILE__ __LINE__ __STDC__ __GNUC__ "
	"__NSConstantString ";

void identifiers_init(struct identifiers *identifiers, const struct strings *strings)
{
	*identifiers = (struct identifiers){.strings = strings};
	for (const char *word = reserved_words; *word;) {
		const size_t length = strcspn(word, " ");

		*map_at(&identifiers->reserved, string_intern_sized(strings, word, length)) = true;
		word += length + 1;
	}
}

void identifiers_free(struct identifiers *identifiers)
{
	map_free(&identifiers->reserved);
	map_free(&identifiers->expected);
	map_free(&identifiers->taken);
	map_free(&identifiers->suffixes);
}

static bool is_digit(char letter)
{
	return letter >= '0' && letter <= '9';
}

/* `id` is that of `name`, or none. It spares a valid name a search of the pool. */
static string_id make_valid(const struct strings *strings, const char *name, string_id id)
{
	const char *const first = name;
	char valid[MAX_LENGTH];
	size_t length = 0;

	if (!*name || is_digit(*name))
		valid[length++] = '_';
	for (; *name && length < MAX_LENGTH; name++) {
		const bool is_letter = (*name | ' ') >= 'a' && (*name | ' ') <= 'z';

		valid[length++] = (char)(is_letter || is_digit(*name) ? *name : '_');
	}
	if (id && !*name && length == (size_t)(name - first) && memcmp(first, valid, length) == 0)
		return id;
	return string_intern_sized(strings, valid, length);
}

/* Clang refuses to see these declared again. */
static bool is_built_in(const char *name)
{
	static const char *const prefixes[] = {"__builtin_", "__sync_fetch_", "__atomic_fetch_"};

	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
			return true;
	return !strcmp(name, "va_start") || !strcmp(name, "va_end") || !strcmp(name, "va_copy");
}

static bool is_reserved(const struct identifiers *identifiers, uint32_t scope, string_id name)
{
	return map_get(&identifiers->reserved, name) ||
	       (scope == SCOPE_ORDINARY && is_built_in(string_text(identifiers->strings, name)));
}

void identifiers_expect(struct identifiers *identifiers, uint32_t scope, string_id name)
{
	*map_at(&identifiers->expected, map_pair(scope, name)) = true;
}

/* `own` is the one expected name that the claimant may have, or none. */
static const char *claim(struct identifiers *identifiers, uint32_t scope, const char *name,
			 string_id own)
{
	const struct strings *strings = identifiers->strings;
	const string_id wanted = make_valid(strings, name, own);
	const bool is_anothers =
		wanted != own && map_get(&identifiers->expected, map_pair(scope, wanted));
	string_id given = wanted;

	if (is_anothers || is_reserved(identifiers, scope, wanted) ||
	    map_get(&identifiers->taken, map_pair(scope, wanted))) {
		uint32_t *suffixes = map_at(&identifiers->suffixes, map_pair(scope, wanted));

		do
			given = text_intern(strings, "%s___%u", string_text(strings, wanted),
					    ++*suffixes + 1);
		while (map_get(&identifiers->taken, map_pair(scope, given)) ||
		       map_get(&identifiers->expected, map_pair(scope, given)));
	}
	*map_at(&identifiers->taken, map_pair(scope, given)) = true;
	return string_text(strings, given);
}

const char *identifiers_claim(struct identifiers *identifiers, uint32_t scope, string_id name)
{
	return claim(identifiers, scope, string_text(identifiers->strings, name), name);
}

const char *identifiers_invent(struct identifiers *identifiers, uint32_t scope, const char *name)
{
	return claim(identifiers, scope, name, NO_NAME);
}
