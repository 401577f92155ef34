// A second compilation unit, which link-time optimisation inlines into the first.
extern "C" void probe(const char *label);

int other_unit(int value)
{
    probe("other"); // @other
    return value + 1;
}
