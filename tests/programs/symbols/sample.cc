// Compiled in many ways by test_symbols.py. A comment "@name" marks a line that a test looks for.
#include <cstdio>
#include <map>
#include <string>

#define INLINE inline __attribute__((always_inline))

int other_unit(int value);

// Prints the address of its call, as an address in the file of a position-independent program.
extern "C" __attribute__((noinline)) void probe(const char *label)
{
    extern char __executable_start[];
    char *call = static_cast<char *>(__builtin_return_address(0)) - 1;
    std::printf("%s %tx\n", label, call - __executable_start);
}

volatile int sink;

namespace engine
{
namespace
{
struct Pool {
    INLINE void shrink()
    {
        probe("local"); // @shrink
        sink = 7;
    }

    INLINE void grow()
    {
        probe("inlined"); // @grow
        sink = 1;
    }
};
} // namespace

template <typename Item> INLINE void reserve(Item item)
{
    Pool().grow(); // @reserve
    sink = item;
}

struct Model {
    void step(int count);
};

__attribute__((noinline)) void Model::step(int count)
{
    reserve(count); // @step
    auto task = []() __attribute__((noinline))
    {
        probe("lambda"); // @lambda
        sink = 2;
    };
    task();
    sink = 3;
}

extern "C" __attribute__((noinline)) void f()
{
    struct Local {
        __attribute__((noinline)) static void work()
        {
            Pool().shrink(); // @work
        }
    };
    Local::work();
    probe("plain"); // @plain
    sink = 4;
}
} // namespace engine

// Never called, and larger than all that precedes the code, so that --gc-sections leaves its lines on ours.
void discarded()
{
    sink = 5;
    asm volatile(".skip 0x1000");
#define FOUR(text) text text text text
    FOUR(FOUR(FOUR(FOUR(FOUR(sink = 6; asm volatile(".skip 8");)))))
}

int main(int count, char **arguments)
{
    std::map<std::string, int> seen;
    for (int i = 0; i < count; i++)
        seen[arguments[i]] += other_unit(i);
    engine::Model().step(static_cast<int>(seen.size()));
    engine::f();
}
