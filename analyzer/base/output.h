/*
 * Where results go. An output appears whole or not at all: it is written under a hidden name beside its
 * place, and renamed once every byte is known to be written. An error, Ctrl-C or SIGTERM leaves what was
 * there before.
 */
#pragma once

#include <stdio.h>

#include "analyzer/base/error.h"
#include "analyzer/base/scoped.h"

struct output;

/**
 * Start the file at @path, or standard output if @path is NULL or "-". What cannot be replaced, such as a
 * pipe or a device, is written directly. From here on a closed pipe and a file size limit are errors, not
 * fatal signals.
 */
struct error *output_open(const char *path, struct output **result);

/** The stream to write. Nobody need check each write, but a long writer can stop early on ferror(). */
FILE *output_file(struct output *output);

/** What messages call it. */
const char *output_name(const struct output *output);

/**
 * The hidden file's name, for a library that opens files itself. NULL where the output is written directly.
 */
const char *output_hidden_path(const struct output *output);

/** Report the first write that failed, or else put the output in place. */
struct error *output_publish(struct output *output) MUST_USE;

/** Free @output, and remove its hidden file unless it was published. */
void output_close(struct output *output);
DEFINE_SCOPED(output_close)

/**
 * A folder of outputs. A new folder appears only with its files in it. An existing one is never replaced: the
 * files are put into it once all of them are whole, and all else in it is left alone.
 */
struct output_folder;

struct error *output_folder_open(const char *path, struct output_folder **result);

/** Start the file @name in @folder, which owns the @result. It always has a hidden path. */
struct error *output_folder_add(struct output_folder *folder, const char *name, struct output **result);

struct error *output_folder_publish(struct output_folder *folder) MUST_USE;

/** Free @folder, and remove what was not published. */
void output_folder_close(struct output_folder *folder);
DEFINE_SCOPED(output_folder_close)
