/*
 * The capacity that the processes of a job share. Each holds a lock on as many bytes of one folder as it has
 * taken of a GPU. So nothing is written, and the kernel takes back the share of a process that is killed.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/** Share with the other processes that name the existing folder @path. On failure, errno says why. */
bool shares_open(const char *path);

/** Add @size to this process's share of @gpu, unless all shares would then exceed @capacity. */
bool shares_take(int gpu, uint64_t size, uint64_t capacity);
void shares_give_back(int gpu, uint64_t size);

/** The shares of all processes together. */
uint64_t shares_total(int gpu);

/** Tell @visit of each share that another library or process has taken. Without a shared folder there is
 * none. */
typedef void share_visitor(void *context, int pid, uint64_t bytes);
void shares_visit(int gpu, share_visitor *visit, void *context);
