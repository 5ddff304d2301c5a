/* Counts the words of a text. Built with -DIGNORE_DIGITS it does a little more for each word: too
 * little to show in its time, and plain to see in its simulated instructions. */
#include <ctype.h>
#include <perfwrap.h>
#include <stdio.h>
#include <stdlib.h>

enum { TEXT_BYTES = 100000 };

static char text[TEXT_BYTES + 1];

__attribute__((noinline)) static long words_count(const char *at)
{
    long words = 0;
    while (*at) {
        while (isspace((unsigned char)*at))
            at++;
#ifdef IGNORE_DIGITS
        words -= *at >= '0' && *at <= '9';
#endif
        words += *at != '\0';
        while (*at && !isspace((unsigned char)*at))
            at++;
    }
    return words;
}

int main(void)
{
    for (size_t i = 0; i < TEXT_BYTES; i++)
        text[i] = (char)(rand() % 40 ? 'a' + rand() % 26 : ' ');

    perfwrap_begin("count words");
    long words = words_count(text);
    perfwrap_end(TEXT_BYTES); /* one operation is one byte read */
    printf("%ld words\n", words);
    return 0;
}
