/* The files of page/, which embed.cmake turns into C. */
#pragma once

#define SHA256_SIZE 32

struct asset {
    const unsigned char *text;
    unsigned char digest[SHA256_SIZE];
};

struct page_assets {
    const struct asset *body, *style, *script;
};

extern const struct page_assets trace_page, diff_page;
