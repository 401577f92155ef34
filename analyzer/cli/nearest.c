#include "analyzer/cli/nearest.h"

#include <stdbool.h>
#include <string.h>
#include <sys/param.h>

#define WORD_MAX 32

/** How many letters must be added, dropped, changed or swapped with their neighbour. */
static size_t edit_distance(const char *typed, size_t rows, const char *word, size_t columns)
{
    size_t table[WORD_MAX + 1][WORD_MAX + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (!i || !j) {
                table[i][j] = i + j;
                continue;
            }
            table[i][j] = MIN(MIN(table[i - 1][j], table[i][j - 1]) + 1,
                              table[i - 1][j - 1] + (typed[i - 1] != word[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1])
                table[i][j] = MIN(table[i][j], table[i - 2][j - 2] + 1);
        }
    }
    return table[rows][columns];
}

void nearest_offer(struct nearest *nearest, const char *word)
{
    size_t length = strlen(word);
    if (length > WORD_MAX || nearest->length > WORD_MAX)
        return;
    size_t distance = edit_distance(nearest->typed, nearest->length, word, length);
    bool abbreviates = nearest->length >= 3 && strncmp(nearest->typed, word, nearest->length) == 0;
    if ((abbreviates || distance <= (length + 1) / 3) && (!nearest->word || distance < nearest->distance)) {
        nearest->word = word;
        nearest->distance = distance;
    }
}
