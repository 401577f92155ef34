// A code object for hip_code, whose variable takes far more room on the GPU than in the file.
__attribute__((device)) char table[40 << 20];

extern "C" __attribute__((global)) void mark(int place)
{
    table[place] = 1;
}
